package dev.afterword.aws;

import static java.util.Objects.requireNonNull;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.services.sns.SnsClient;

/**
 * Publishes each message to an Amazon SNS topic. In a FIFO topic, its key is the group and its id the deduplication id.
 * Immutable: each method returns a copy, and refuses a bad value with {@link IllegalArgumentException}.
 */
public final class Sns implements Destination {
    private static final Pattern ARN = Pattern.compile("arn:[\\w-]+:sns:([a-z0-9-]+):\\d+:[\\w-]{1,256}(\\.fifo)?");

    private final String topicArn;
    private final ClientSettings client;

    private Sns(String topicArn, ClientSettings client) {
        this.topicArn = topicArn;
        this.client = client;
    }

    /** The topic with this ARN. */
    public static Sns to(String topicArn) {
        Matcher arn =
                ARN.matcher(requireNonNull(topicArn, "The topic ARN is null").strip());
        if (!arn.matches()) {
            throw new IllegalArgumentException(
                    "The topic ARN is not valid: write one such as arn:aws:sns:eu-west-1:123456789012:orders");
        }
        return new Sns(arn.group(), ClientSettings.DEFAULT.withRegion(arn.group(1)));
    }

    /** By default the region that the ARN names. */
    public Sns region(String name) {
        return new Sns(topicArn, client.withRegion(name));
    }

    /** The URL of a server to call in place of Amazon's, such as a VPC endpoint or an emulator. */
    public Sns endpoint(String url) {
        return new Sns(topicArn, client.withEndpoint(url));
    }

    /** By default the SDK's credential chain. */
    public Sns credentials(AwsCredentialsProvider provider) {
        return new Sns(topicArn, client.withCredentials(provider));
    }

    @Override
    public Sender open() {
        return new BatchSender(new SnsApi(client.build(SnsClient.builder()), topicArn), toString());
    }

    @Override
    public String toString() {
        return "SNS topic " + topicArn;
    }
}
