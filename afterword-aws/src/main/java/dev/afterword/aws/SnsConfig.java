package dev.afterword.aws;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import org.jspecify.annotations.Nullable;

/**
 * The {@code sns} settings of a queue in YAML or Spring properties. They describe an {@link Sns}.
 *
 * @param topicArn the topic's ARN
 * @param region by default the one that the ARN names
 * @param endpoint the URL of a server to call in place of Amazon's
 */
public record SnsConfig(
        @Nullable Secret topicArn,
        @Nullable String region,
        @Nullable Secret endpoint) implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        return path.startWith(path.required("topic-arn", topicArn, value -> Sns.to(value.reveal())))
                .set("region", region, Sns::region)
                .set("endpoint", endpoint, (sns, url) -> sns.endpoint(url.reveal()))
                .result();
    }

    /** Offers these settings as {@code sns}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "sns";
        }

        @Override
        public Class<SnsConfig> configType() {
            return SnsConfig.class;
        }
    }
}
