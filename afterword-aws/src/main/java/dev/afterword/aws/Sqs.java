package dev.afterword.aws;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.support.ServerUrl;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Sends each message to an Amazon SQS queue. In a FIFO queue, its key is the group and its id the deduplication id.
 * Immutable: each method returns a copy, and refuses a bad value with {@link IllegalArgumentException}.
 */
public final class Sqs implements Destination {
    private static final Pattern PATH = Pattern.compile("(/[\\w.-]+)*/[\\w-]{1,80}(\\.fifo)?");
    private static final Pattern AMAZON = Pattern.compile("sqs\\.([a-z0-9-]+)\\.amazonaws\\.com(\\.cn)?");

    private final String queueUrl;
    private final ClientSettings client;

    private Sqs(String queueUrl, ClientSettings client) {
        this.queueUrl = queueUrl;
        this.client = client;
    }

    /** The queue at this URL. One on another host than Amazon's, such as an emulator's, is called at that host. */
    public static Sqs to(String queueUrl) {
        var url = ServerUrl.parse("The queue URL", queueUrl, ClientSettings.HTTP_PORTS);
        if (url.user() != null
                || url.query() != null
                || !PATH.matcher(url.path()).matches()) {
            throw new IllegalArgumentException(
                    "The queue URL is not valid: write one such as https://sqs.eu-west-1.amazonaws.com/123456789012/orders");
        }
        Matcher amazon = AMAZON.matcher(url.host());
        return new Sqs(
                queueUrl.strip(),
                amazon.matches()
                        ? ClientSettings.DEFAULT.withRegion(amazon.group(1))
                        : ClientSettings.DEFAULT.withEndpoint(url.toString()));
    }

    /** By default the region that the URL names, or else the SDK's own, as from AWS_REGION. */
    public Sqs region(String name) {
        return new Sqs(queueUrl, client.withRegion(name));
    }

    /** The URL of a server to call in place of Amazon's, such as a VPC endpoint or an emulator. */
    public Sqs endpoint(String url) {
        return new Sqs(queueUrl, client.withEndpoint(url));
    }

    /** By default the SDK's credential chain. */
    public Sqs credentials(AwsCredentialsProvider provider) {
        return new Sqs(queueUrl, client.withCredentials(provider));
    }

    @Override
    public Sender open() {
        return new BatchSender(new SqsApi(client.build(SqsClient.builder()), queueUrl), toString());
    }

    @Override
    public String toString() {
        return "SQS queue " + queueUrl;
    }
}
