package dev.afterword.aws;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import org.jspecify.annotations.Nullable;

/**
 * The {@code sqs} settings of a queue in YAML or Spring properties. They describe an {@link Sqs}.
 *
 * @param queueUrl the queue's URL
 * @param region by default the one that the URL names
 * @param endpoint the URL of a server to call in place of Amazon's
 */
public record SqsConfig(
        @Nullable Secret queueUrl,
        @Nullable String region,
        @Nullable Secret endpoint) implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        return path.startWith(path.required("queue-url", queueUrl, value -> Sqs.to(value.reveal())))
                .set("region", region, Sqs::region)
                .set("endpoint", endpoint, (sqs, url) -> sqs.endpoint(url.reveal()))
                .result();
    }

    /** Offers these settings as {@code sqs}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "sqs";
        }

        @Override
        public Class<SqsConfig> configType() {
            return SqsConfig.class;
        }
    }
}
