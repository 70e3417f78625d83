package dev.afterword.rabbitmq;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import dev.afterword.support.Certificates;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The {@code rabbitmq} settings of a queue in YAML or Spring properties. They describe a {@link RabbitMq}.
 *
 * @param url amqp:// or amqps://
 * @param exchange by default the default exchange
 * @param routingKey by default the message's queue, or on a named exchange its topic
 * @param caFile the certificates to trust in place of the JVM's, as PEM
 */
public record RabbitMqConfig(
        @Nullable Secret url,
        @Nullable String exchange,
        @Nullable String routingKey,
        @Nullable Path caFile) implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        return path.startWith(path.required("url", url, value -> RabbitMq.at(value.reveal())))
                .set("exchange", exchange, RabbitMq::exchange)
                .set("routing-key", routingKey, RabbitMq::routingKey)
                .set("ca-file", caFile, (rabbitMq, file) -> rabbitMq.tls(Certificates.trusting(file)))
                .result();
    }

    /** Offers these settings as {@code rabbitmq}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "rabbitmq";
        }

        @Override
        public Class<RabbitMqConfig> configType() {
            return RabbitMqConfig.class;
        }
    }
}
