package dev.afterword.kafka;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code kafka} settings of a queue in YAML or Spring properties. They describe a {@link Kafka}.
 *
 * @param servers the bootstrap servers, as host:port
 * @param topic by default the message's queue
 * @param properties for the producer, such as those of TLS and SASL
 * @param cloudEvents the source to name in CloudEvents headers; without it there are none
 */
public record KafkaConfig(
        @Nullable List<String> servers,
        @Nullable String topic,
        @Nullable Map<String, Secret> properties,
        @Nullable String cloudEvents)
        implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        return path.startWith(path.required("servers", servers, each -> Kafka.at(String.join(",", each))))
                .set("topic", topic, Kafka::topic)
                .setEach("properties", properties, Kafka::property)
                .set("cloud-events", cloudEvents, Kafka::cloudEvents)
                .result();
    }

    /** Offers these settings as {@code kafka}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "kafka";
        }

        @Override
        public Class<KafkaConfig> configType() {
            return KafkaConfig.class;
        }
    }
}
