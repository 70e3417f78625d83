package dev.afterword.config.internal;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record for each message.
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
        @Nullable String cloudEvents) {}
