package dev.afterword.admin;

import dev.afterword.destination.Downstream;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outbox at one moment of the database's clock.
 *
 * @param queues by name: each that holds messages, subscribes, is paused, or is named by a live relay
 * @param relaysKnown false beside a table of your own without Afterword's schema, where relays cannot be listed
 * @param slots those of capture, and any other of this database whose name begins with {@code afterword}
 * @param problems the work that live relays keep failing at or waiting for
 * @param subscribers one for each subscription, by pattern and queue
 * @param unrouted for each topic that has some, how many retained messages had no subscriber
 * @param endpoints for the queue of each customer's endpoint, when that last failed or was disabled; the epoch if never
 */
public record Status(
        Instant at,
        List<QueueStatus> queues,
        List<LiveRelay> relays,
        boolean relaysKnown,
        List<Slot> slots,
        List<Problem> problems,
        List<Subscriber> subscribers,
        Map<String, Long> unrouted,
        List<ScheduleStatus> schedules,
        Map<String, Instant> endpoints) {

    /** The route of all customers' endpoints, and the name under which alerts and metrics show them together. */
    public static final String ENDPOINTS = "endpoint.*";

    /**
     * The queues as alerts and metrics see them. Customers' endpoints count as one queue, whose lag leaves out those that
     * are failing while a relay serves them. Their dead letters, pauses and breakers are the customers' business.
     */
    public List<QueueStatus> watchedQueues() {
        Map<Boolean, List<QueueStatus>> split =
                queues.stream().collect(Collectors.partitioningBy(queue -> endpoints.containsKey(queue.name())));
        List<QueueStatus> customers = split.getOrDefault(true, List.of());
        if (customers.isEmpty()) {
            return queues;
        }
        List<QueueStatus> ours =
                customers.stream().filter(queue -> !waitsForCustomer(queue)).toList();
        var together = new QueueStatus(
                ENDPOINTS,
                ours.stream()
                        .map(QueueStatus::lag)
                        .max(Comparator.naturalOrder())
                        .orElse(Duration.ZERO),
                ours.stream().mapToLong(QueueStatus::backlog).sum(),
                customers.stream().mapToLong(QueueStatus::delayed).sum(),
                0,
                0,
                0,
                customers.stream().mapToLong(QueueStatus::sentLastMinute).sum(),
                null,
                null,
                null,
                customers.stream().allMatch(QueueStatus::served),
                null,
                null);
        return Stream.concat(split.getOrDefault(false, List.of()).stream(), Stream.of(together))
                .toList();
    }

    /** Whether the endpoint has failed since its oldest waiting message became due. */
    private boolean waitsForCustomer(QueueStatus queue) {
        return queue.served()
                && endpoints.getOrDefault(queue.name(), Instant.EPOCH).isAfter(at.minus(queue.lag()));
    }

    /** The worst lag of any {@linkplain #watchedQueues watched queue} or capture. */
    public Duration lag() {
        return Stream.concat(
                        watchedQueues().stream().map(QueueStatus::lag),
                        slots.stream().map(Slot::lag))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** The dead letters of all queues. */
    public long dead() {
        return queues.stream().mapToLong(QueueStatus::dead).sum();
    }

    public Optional<QueueStatus> queue(String name) {
        return queues.stream().filter(queue -> queue.name().equals(name)).findFirst();
    }

    /**
     * One queue. Each unsent message counts in exactly one of backlog, delayed, dead and held.
     *
     * @param lag the age of the oldest message in the backlog, from when it was first due
     * @param backlog due and unsent: waiting, in flight or between attempts
     * @param delayed not yet due for the first time
     * @param held behind a dead letter of their key
     * @param blockedKeys keys that a dead letter blocks
     * @param pausedBy the operator or the reason, if it is paused
     * @param breaker the error, if a relay's breaker is open
     * @param served whether a live relay has a route for it; true where relays are not known
     * @param downstream what waits or has failed behind the destination, if it has a queue of its own; where
     *     several queues lead to the same one, only the first by name shows it
     * @param downstreamError why that could not be read
     */
    public record QueueStatus(
            String name,
            Duration lag,
            long backlog,
            long delayed,
            long dead,
            long held,
            long blockedKeys,
            long sentLastMinute,
            @Nullable String pausedBy,
            @Nullable Instant pausedAt,
            @Nullable String breaker,
            boolean served,
            Downstream.@Nullable Backlog downstream,
            @Nullable String downstreamError) {

        public boolean paused() {
            return pausedAt != null;
        }
    }

    /**
     * A relay that has reported in the last 30 seconds.
     *
     * @param name its process id and host
     * @param routes queue names and patterns
     */
    public record LiveRelay(UUID id, String name, Instant startedAt, List<String> routes) {}

    /** A queue's subscription. While it is {@code catchingUp}, it has yet to be given older messages. */
    public record Subscriber(
            String queue, String pattern, @Nullable String tenant, boolean catchingUp) {}

    /**
     * A schedule and its ticks.
     *
     * @param target such as "queue report" or "topic day.ended"
     * @param overdue whether the next tick should have come more than a minute ago
     */
    public record ScheduleStatus(
            String name,
            String cron,
            String zone,
            String target,
            @Nullable Instant last,
            @Nullable Instant next,
            boolean overdue) {}

    /**
     * Work that a relay cannot get done.
     *
     * @param step such as "claiming" or "pruning"
     * @param error the server's own words, or else what the step waits for
     * @param duration how long this had gone on when the relay last reported
     */
    public record Problem(String relay, String step, String error, Duration duration) {
        /** The problem in one sentence. */
        @Override
        public String toString() {
            return "The relay " + relay + " has made no progress with " + step + " for " + Durations.format(duration)
                    + ": " + error;
        }
    }

    /**
     * A replication slot of capture.
     *
     * @param lag how long ago all that had committed was last known to be captured
     * @param lagBytes WAL that its reader has not confirmed
     * @param retainedBytes WAL that the server keeps for it
     * @param problem why capture has stopped or may have missed rows, if it has
     */
    public record Slot(
            String name,
            boolean active,
            Duration lag,
            long lagBytes,
            long retainedBytes,
            @Nullable String problem) {

        /** Whether this stands for a table that is polled, which has no slot and holds no WAL. */
        public boolean polled() {
            return name.startsWith("poll:");
        }
    }
}
