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
 * Which messages to list, replay or discard: those that meet every part given. Immutable.
 *
 * @param sent retained sent messages instead of dead letters
 * @param ids empty for any id
 * @param since inclusive; the time when a message died or was sent
 * @param until exclusive
 */
public record Selection(
        boolean sent,
        List<UUID> ids,
        @Nullable String queue,
        @Nullable String cause,
        @Nullable Instant since,
        @Nullable Instant until) {

    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

    public Selection {
        ids = List.copyOf(new LinkedHashSet<>(ids));
        Limits.checkBetween("The number of ids", ids.size(), 0, Limits.BATCH_MESSAGES);
        Limits.checkKey("queue name", queue);
        if (queue != null && RoutePatterns.isPattern(queue)) {
            Limits.checkQueue(queue);
        }
        if (cause != null && sent) {
            throw new IllegalArgumentException("Sent messages have no cause to select by");
        }
        if (cause != null && cause.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("The cause holds a NUL character");
        }
        if (Stream.of(since, until)
                .anyMatch(time -> time != null && (time.isBefore(EARLIEST) || time.isAfter(LATEST)))) {
            throw new IllegalArgumentException(
                    "A time must be in the years 1 to 9999; leave a bound out to keep it open");
        }
        if (since != null && until != null && since.isAfter(until)) {
            throw new IllegalArgumentException("The span is backwards: since " + since + " is after until " + until);
        }
    }

    public static Selection deadLetters() {
        return new Selection(false, List.of(), null, null, null, null);
    }

    public static Selection sentMessages() {
        return new Selection(true, List.of(), null, null, null, null);
    }

    /** Up to 100,000 ids. None at all is refused, as that would select everything. */
    public Selection withIds(Collection<UUID> values) {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("No message id is given");
        }
        return new Selection(sent, List.copyOf(values), queue, cause, since, until);
    }

    public Selection withId(UUID id) {
        return withIds(List.of(id));
    }

    public Selection inQueue(@Nullable String name) {
        return new Selection(sent, ids, name, cause, since, until);
    }

    /** A {@link StoredMessage.Cause#cause}, such as {@code 500}. */
    public Selection withCause(@Nullable String value) {
        return new Selection(sent, ids, queue, value, since, until);
    }

    /** A null bound is open. */
    public Selection between(@Nullable Instant from, @Nullable Instant to) {
        return new Selection(sent, ids, queue, cause, from, to);
    }

    /** The selection in words, naming the first 100 ids. */
    @Override
    public String toString() {
        return (sent ? "sent messages" : "dead letters")
                + (queue == null ? "" : " of " + queue)
                + (cause == null ? "" : " with cause " + cause)
                + (since == null ? "" : " since " + since)
                + (until == null ? "" : " until " + until)
                + ids.stream().limit(100).map(id -> " " + id).collect(Collectors.joining(","))
                + (ids.size() > 100 ? " and " + (ids.size() - 100) + " more" : "");
    }
}
