package dev.afterword.config.internal;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A persistent RabbitMQ message for each message.
 *
 * @param url amqp:// or amqps://
 * @param exchange by default the default exchange
 * @param routingKey by default the message's queue
 * @param caFile the certificates to trust in place of the JVM's, as PEM
 */
public record RabbitMqConfig(
        @Nullable Secret url,
        @Nullable String exchange,
        @Nullable String routingKey,
        @Nullable Path caFile) {}
