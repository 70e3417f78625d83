package dev.afterword.admin;

import dev.afterword.internal.RoutePatterns;
import dev.afterword.support.Limits;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which messages to list, replay, discard or cancel: those that meet every part given. Immutable.
 *
 * <p>A published message is selected once for each subscriber at which it is in the wanted state, so name the queue to
 * reach only one.
 *
 * @param ids empty for any id
 * @param jobIds the ids of failed jobs, which need not be UUIDs; empty for any
 * @param since inclusive; the time when a message died or was sent, or when a waiting one was staged
 * @param until exclusive
 */
public record Selection(
        Kind kind,
        List<UUID> ids,
        List<String> jobIds,
        @Nullable String queue,
        @Nullable String tenant,
        @Nullable String cause,
        @Nullable Instant since,
        @Nullable Instant until) {

    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");
    private static final int IDS_NAMED = 100;

    /** The state that the selected messages are in. */
    public enum Kind {
        DEAD("dead letter"),
        SENT("sent message"),
        WAITING("waiting message"),
        FAILED_JOBS("failed job");

        private final String noun;

        Kind(String noun) {
            this.noun = noun;
        }

        /** What one of them is called, such as "dead letter". */
        public String noun() {
            return noun;
        }
    }

    public Selection {
        ids = List.copyOf(new LinkedHashSet<>(ids));
        jobIds = List.copyOf(new LinkedHashSet<>(jobIds));
        Limits.checkBetween("The number of ids", ids.size() + jobIds.size(), 0, Limits.BATCH_MESSAGES);
        Limits.checkKey("tenant", tenant);
        checkQueue(queue);
        if (cause != null && (kind == Kind.SENT || kind == Kind.WAITING)) {
            throw new IllegalArgumentException("A " + kind.noun + " has no cause to select by");
        }
        if (cause != null && cause.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("The cause holds a NUL character");
        }
        if (kind == Kind.FAILED_JOBS ? tenant != null : !jobIds.isEmpty()) {
            throw new IllegalArgumentException("Only messages have a tenant, and only failed jobs have job ids");
        }
        checkSpan(since, until);
    }

    // A table of the user's own may hold any name, so only a pattern is refused.
    static void checkQueue(@Nullable String queue) {
        Limits.checkKey("queue name", queue);
        if (queue != null && RoutePatterns.isPattern(queue)) {
            Limits.checkQueue(queue);
        }
    }

    static void checkSpan(@Nullable Instant since, @Nullable Instant until) {
        if (Stream.of(since, until)
                .anyMatch(time -> time != null && (time.isBefore(EARLIEST) || time.isAfter(LATEST)))) {
            throw new IllegalArgumentException(
                    "A time must be in the years 1 to 9999; leave a bound out to keep it open");
        }
        if (since != null && until != null && since.isAfter(until)) {
            throw new IllegalArgumentException("The span is backwards: since " + since + " is after until " + until);
        }
    }

    public static Selection all(Kind kind) {
        return new Selection(kind, List.of(), List.of(), null, null, null, null, null);
    }

    public static Selection deadLetters() {
        return all(Kind.DEAD);
    }

    /** Delivered messages that have not been pruned yet. */
    public static Selection sentMessages() {
        return all(Kind.SENT);
    }

    /** Messages that no relay holds: due, delayed, or between two attempts. */
    public static Selection waitingMessages() {
        return all(Kind.WAITING);
    }

    /** Jobs that failed behind a destination with a queue of its own, such as BullMQ. */
    public static Selection failedJobs() {
        return all(Kind.FAILED_JOBS);
    }

    public boolean sent() {
        return kind == Kind.SENT;
    }

    /** Up to 100,000 ids. None at all is refused, as that would select everything. */
    public Selection withIds(Collection<UUID> values) {
        return new Selection(kind, atLeastOne(values), jobIds, queue, tenant, cause, since, until);
    }

    public Selection withId(UUID id) {
        return withIds(List.of(id));
    }

    /** As {@link #withIds}, for failed jobs. */
    public Selection withJobIds(Collection<String> values) {
        return new Selection(kind, ids, atLeastOne(values), queue, tenant, cause, since, until);
    }

    public Selection inQueue(@Nullable String name) {
        return new Selection(kind, ids, jobIds, name, tenant, cause, since, until);
    }

    public Selection ofTenant(@Nullable String name) {
        return new Selection(kind, ids, jobIds, queue, name, cause, since, until);
    }

    /** A {@link StoredMessage.Cause#cause}, such as {@code 500}. */
    public Selection withCause(@Nullable String value) {
        return new Selection(kind, ids, jobIds, queue, tenant, value, since, until);
    }

    /** A null bound is open. */
    public Selection between(@Nullable Instant from, @Nullable Instant to) {
        return new Selection(kind, ids, jobIds, queue, tenant, cause, from, to);
    }

    /** The selection in words, naming the first 100 ids. */
    @Override
    public String toString() {
        int unnamed = ids.size() + jobIds.size() - IDS_NAMED;
        return kind.noun + "s"
                + (queue == null ? "" : " of " + queue)
                + (tenant == null ? "" : " for tenant " + tenant)
                + (cause == null ? "" : " with cause " + cause)
                + (since == null ? "" : " since " + since)
                + (until == null ? "" : " until " + until)
                + Stream.concat(ids.stream(), jobIds.stream())
                        .limit(IDS_NAMED)
                        .map(id -> " " + id)
                        .collect(Collectors.joining(","))
                + (unnamed > 0 ? " and " + unnamed + " more" : "");
    }

    private static <T> List<T> atLeastOne(Collection<T> ids) {
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("No message id is given");
        }
        return List.copyOf(ids);
    }
}
