package dev.afterword.config.relay;

import dev.afterword.RateLimit;
import dev.afterword.RouteOptions;
import dev.afterword.config.ConfigPath;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one queue, or of each queue of a pattern. To add an option, add a component and apply it in {@link
 * #options}: YAML and Spring properties then have it.
 *
 * @param destinations the settings of each destination that the queue names. Users write them directly in the queue,
 *     under the destination's name
 * @param topics the topics, or patterns such as order.*, to which the queue is subscribed at the start
 * @param retry how often and when a failed message is tried again
 * @param concurrency messages in flight, for each relay
 * @param timeout the deadline of one attempt
 * @param batchSize the most messages in one call to a broker or batch handler
 * @param rate attempts across all relays, such as 10/s, or the name of one of the shared rates
 * @param skipDeadLetters whether a key goes on past its dead letter; by default it waits
 */
public record QueueConfig(
        @Nullable Map<String, DestinationConfig> destinations,
        @Nullable List<String> topics,
        @Nullable RetryConfig retry,
        @Nullable Integer concurrency,
        @Nullable Duration timeout,
        @Nullable Integer batchSize,
        @Nullable String rate,
        @Nullable Boolean skipDeadLetters) {

    static final QueueConfig EMPTY = Records.empty(QueueConfig.class);

    @Override
    public Map<String, DestinationConfig> destinations() {
        return destinations == null ? Map.of() : Collections.unmodifiableMap(destinations);
    }

    /** The files that the destination reads when it is made, such as a {@code ca-file}. */
    public List<Path> files() {
        return destinations().values().stream()
                .flatMap(Records::values)
                .filter(Path.class::isInstance)
                .map(Path.class::cast)
                .toList();
    }

    /** These settings over the defaults. A queue that names its destination inherits no other kind. */
    QueueConfig over(QueueConfig defaults) {
        var inherited = new TreeMap<>(defaults.destinations());
        if (!destinations().isEmpty()) {
            inherited.keySet().retainAll(destinations().keySet());
        }
        return Records.create(
                QueueConfig.class,
                component -> Records.overlay(
                        Records.holdsDestinations(component) ? inherited : Records.read(component, defaults),
                        Records.read(component, this)));
    }

    RouteOptions options(ConfigPath path, Map<String, String> sharedRates) {
        return path.startWith(RouteOptions.DEFAULT)
                .set("retry", retry, (options, value) -> options.withRetry(value.policy()))
                .set("concurrency", concurrency, RouteOptions::withConcurrency)
                .set("timeout", timeout, RouteOptions::withTimeout)
                .set("batch-size", batchSize, RouteOptions::withBatchSize)
                .set("rate", rate, (options, value) -> options.withRate(rate(value, sharedRates)))
                .set("skip-dead-letters", skipDeadLetters, RouteOptions::withSkipDeadLetters)
                .result();
    }

    Optional<Destination> destination(ConfigPath path) {
        if (destinations().size() > 1) {
            throw path.problem("a queue has one destination, but this has "
                    + String.join(" and ", destinations().keySet()));
        }
        return destinations().entrySet().stream().findFirst().map(named -> {
            ConfigPath inside = path.at(named.getKey());
            return inside.check(() -> named.getValue().create(inside));
        });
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
