package dev.afterword.observe;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import dev.afterword.admin.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** Meters for what one relay does, by queue. Give it to {@link Relay.Builder#listener}. Thread-safe. */
public final class RelayMetrics implements RelayListener {
    private static final String BREAKER = "afterword.breaker.open";
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 60_000, 600_000, 3_600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<String, QueueMeters> queues = new ConcurrentHashMap<>();

    public RelayMetrics(MeterRegistry registry) {
        this.registry = requireNonNull(registry, "The registry is null");
    }

    @Override
    public void attempted(Message<?> message, Outcome outcome, Duration took) {
        QueueMeters meters = of(message.queue());
        requireNonNull(meters.attempts.get(Outcomes.of(outcome))).increment();
        meters.duration.record(took);
        if (outcome instanceof Outcome.Delivered) {
            // A route that replaces one whose breaker was open starts closed, and announces no change.
            meters.breakerOpen = false;
            if (!message.replayed()) {
                long micros = message.stagedAt().until(Instant.now(), ChronoUnit.MICROS);
                meters.latency.record(Math.max(0, micros), TimeUnit.MICROSECONDS);
            }
        } else if (outcome instanceof Outcome.Unreachable) {
            meters.breakerOpen = !isEndpoint(message.queue());
        }
    }

    @Override
    public void deadLettered(Message<?> message) {
        of(message.queue()).deadLettered.increment();
    }

    @Override
    public void breakerChanged(String queue, boolean open) {
        of(queue).breakerOpen = open && !isEndpoint(queue);
    }

    /** Customers' endpoints share one set of meters, as there may be thousands, and their outages are not ours. */
    private static boolean isEndpoint(String queue) {
        return queue.startsWith("endpoint.");
    }

    private QueueMeters of(String actual) {
        String queue = isEndpoint(actual) ? Status.ENDPOINTS : actual;
        QueueMeters known = queues.get(queue);
        return known != null ? known : queues.computeIfAbsent(queue, name -> new QueueMeters(registry, name));
    }

    /** All are registered at once: a rate over a counter that first appears at 1 misses that first failure. */
    private static final class QueueMeters {
        final Map<Outcomes, Counter> attempts = new EnumMap<>(Outcomes.class);
        final Counter deadLettered;
        final Timer duration;
        final Timer latency;
        volatile boolean breakerOpen;

        QueueMeters(MeterRegistry registry, String queue) {
            for (Outcomes outcome : Outcomes.values()) {
                attempts.put(
                        outcome,
                        Counter.builder("afterword.attempts")
                                .description("Attempts that ended")
                                .tags("queue", queue, "outcome", outcome.word())
                                .register(registry));
            }
            deadLettered = Counter.builder("afterword.dead.lettered")
                    .description("Messages that this relay made dead letters")
                    .tag("queue", queue)
                    .register(registry);
            duration = Timer.builder("afterword.attempt.duration")
                    .description("Time that an attempt took")
                    .serviceLevelObjectives(BUCKETS)
                    .tag("queue", queue)
                    .register(registry);
            latency = Timer.builder("afterword.delivery.latency")
                    .description("Time from staging to delivery, replays aside")
                    .serviceLevelObjectives(BUCKETS)
                    .tag("queue", queue)
                    .register(registry);
            // A registry keeps the first gauge of a name, which would go on showing a relay that has been replaced.
            registry.removeByPreFilterId(new Meter.Id(BREAKER, Tags.of("queue", queue), null, null, Meter.Type.GAUGE));
            Gauge.builder(BREAKER, () -> breakerOpen ? 1 : 0)
                    .description("1 while this relay cannot reach the destination")
                    .tag("queue", queue)
                    .register(registry);
        }
    }
}
