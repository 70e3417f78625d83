package dev.afterword.config.internal;

import static java.util.Objects.requireNonNull;

import dev.afterword.RateLimit;
import dev.afterword.RouteOptions;
import dev.afterword.destination.Destination;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one queue, or each queue of a pattern, is served. It names at most one destination.
 *
 * @param webhook posts each message to a URL
 * @param bullmq adds a BullMQ job for each message
 * @param kafka writes each message to a Kafka topic
 * @param rabbitmq publishes each message to a RabbitMQ exchange
 * @param retry how often and when a failed message is tried again
 * @param concurrency messages in flight, for each relay
 * @param timeout the deadline of one attempt
 * @param batchSize the most messages in one call to a broker or batch handler
 * @param rate attempts across all relays, such as 10/s, or the name of one of the shared rates
 * @param skipDeadLetters whether a key goes on past its dead letter; by default it waits
 */
public record QueueConfig(
        @Nullable WebhookConfig webhook,
        @Nullable BullMqConfig bullmq,
        @Nullable KafkaConfig kafka,
        @Nullable RabbitMqConfig rabbitmq,
        @Nullable RetryConfig retry,
        @Nullable Integer concurrency,
        @Nullable Duration timeout,
        @Nullable Integer batchSize,
        @Nullable String rate,
        @Nullable Boolean skipDeadLetters) {

    static final QueueConfig EMPTY = Records.empty(QueueConfig.class);

    private static final Set<String> DESTINATIONS = Set.of("webhook", "bullmq", "kafka", "rabbitmq");

    /** These settings over the defaults. A queue that names its destination inherits no other kind. */
    QueueConfig over(QueueConfig defaults) {
        boolean chosen = !destinationsNamed().isEmpty();
        return Records.create(QueueConfig.class, component -> {
            Object own = Records.read(component, this);
            boolean otherKind = chosen && own == null && DESTINATIONS.contains(component.getName());
            return otherKind ? null : Records.overlay(Records.read(component, defaults), own);
        });
    }

    RouteOptions options(Place place, Map<String, String> sharedRates) {
        return place.startWith(RouteOptions.DEFAULT)
                .set("retry", retry, (options, value) -> options.withRetry(value.policy()))
                .set("concurrency", concurrency, RouteOptions::withConcurrency)
                .set("timeout", timeout, RouteOptions::withTimeout)
                .set("batch-size", batchSize, RouteOptions::withBatchSize)
                .set("rate", rate, (options, value) -> options.withRate(rate(value, sharedRates)))
                .set("skip-dead-letters", skipDeadLetters, RouteOptions::withSkipDeadLetters)
                .result();
    }

    Optional<Destination> destination(Place place) {
        List<String> named = destinationsNamed();
        if (named.size() > 1) {
            throw place.problem("a queue has one destination, but this has " + String.join(" and ", named));
        }
        return named.stream().findFirst().map(kind -> {
            Place below = place.at(kind);
            return below.needing("afterword-" + kind, () -> switch (kind) {
                case "webhook" -> Destinations.ToWebhook.of(requireNonNull(webhook), below);
                case "bullmq" -> Destinations.ToBullMq.of(requireNonNull(bullmq), below);
                case "kafka" -> Destinations.ToKafka.of(requireNonNull(kafka), below);
                default -> Destinations.ToRabbitMq.of(requireNonNull(rabbitmq), below);
            });
        });
    }

    private List<String> destinationsNamed() {
        return Records.settingsOf(QueueConfig.class).values().stream()
                .filter(component ->
                        DESTINATIONS.contains(component.getName()) && Records.read(component, this) != null)
                .map(RecordComponent::getName)
                .toList();
    }

    private static RateLimit rate(String text, Map<String, String> sharedRates) {
        String shared = sharedRates.get(text);
        if (shared != null) {
            return Amounts.rate(shared).sharedAs(text);
        }
        if (!sharedRates.isEmpty() && !text.matches("\\d.*")) {
            throw new IllegalArgumentException(
                    "there is no such shared rate; `rates` has " + String.join(", ", sharedRates.keySet()));
        }
        return Amounts.rate(text);
    }
}
