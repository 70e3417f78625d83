package dev.afterword.aws;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.support.Failures;
import dev.afterword.support.ServerUrl;
import dev.afterword.support.Texts;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.Region;

/** Builds the SDK's client for either service. What is null here is left to the SDK's own defaults. */
record ClientSettings(
        @Nullable Region region,
        @Nullable URI endpoint,
        @Nullable AwsCredentialsProvider credentials) {
    static final ClientSettings DEFAULT = new ClientSettings(null, null, null);
    static final Map<String, Integer> HTTP_PORTS = Map.of("http", 80, "https", 443);

    private static final Pattern REGION = Pattern.compile("[a-z0-9-]{1,40}");
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    ClientSettings withRegion(String name) {
        if (!REGION.matcher(requireNonNull(name, "The region is null")).matches()) {
            throw new IllegalArgumentException(
                    "The region " + Texts.quote(name) + " is not valid: write one such as eu-west-1");
        }
        return new ClientSettings(Region.of(name), endpoint, credentials);
    }

    ClientSettings withEndpoint(String url) {
        URI origin = URI.create(ServerUrl.parse("The endpoint", url, HTTP_PORTS).toString());
        if (origin.getHost() == null) {
            throw new IllegalArgumentException(
                    "The AWS SDK cannot use the host of " + origin + "; give it a name with no underscore");
        }
        return new ClientSettings(region, origin, credentials);
    }

    ClientSettings withCredentials(AwsCredentialsProvider provider) {
        return new ClientSettings(region, endpoint, requireNonNull(provider, "The credentials provider is null"));
    }

    <C> C build(AwsClientBuilder<?, C> builder) {
        Optional.ofNullable(region).ifPresent(builder::region);
        Optional.ofNullable(endpoint).ifPresent(builder::endpointOverride);
        Optional.ofNullable(credentials).ifPresent(builder::credentialsProvider);
        // One repeat covers a pooled connection that has gone stale. All further retries are the relay's.
        builder.overrideConfiguration(client ->
                client.apiCallAttemptTimeout(REQUEST_TIMEOUT).retryStrategy(retries -> retries.maxAttempts(2)));
        try {
            return builder.build();
        } catch (SdkClientException e) {
            throw new AfterwordException(
                    region == null
                            ? "The AWS region is not known; set region, or AWS_REGION"
                            : "The AWS client cannot be set up: " + Failures.describe(e),
                    e);
        }
    }
}
