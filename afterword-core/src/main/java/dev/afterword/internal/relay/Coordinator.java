package dev.afterword.internal.relay;

import dev.afterword.AfterwordException;
import dev.afterword.internal.store.SharedState;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares pauses, outages and rate limits with the other relays, through the database. Beside a table of the user's,
 * Afterword's schema may be missing, and then the relay acts alone. Only the claiming thread calls it.
 */
final class Coordinator {
    private static final long SCHEMA_CHECK_INTERVAL = Duration.ofSeconds(10).toNanos();

    private final Context context;
    private final SharedState shared;
    /** The user's table, whose full name is known only once it has been looked up; null for the log. */
    private final Supplier<@Nullable String> table;

    private final boolean needsSchema;
    private final Set<String> reachable = new HashSet<>();
    /** For each rate limit of a relay that acts alone, the next free start. */
    private final Map<String, Long> nextStarts = new HashMap<>();

    private volatile boolean hasSchema;
    private long checkSchemaAt;

    Coordinator(Context context, SharedState shared, Supplier<@Nullable String> table) {
        this.context = context;
        this.shared = shared;
        this.table = table;
        needsSchema = table.get() == null;
        hasSchema = needsSchema;
        checkSchemaAt = context.now();
    }

    /** Any thread may ask. */
    boolean hasSchema() {
        return hasSchema;
    }

    /** Looks at the schema now and then, and throws for as long as the relay needs it and may not use it. */
    void checkSchema() {
        if (context.now() - checkSchemaAt >= 0) {
            String problem = shared.schemaProblem();
            if (problem != null && needsSchema) {
                throw new AfterwordException(problem);
            }
            hasSchema = problem == null;
            checkSchemaAt = context.now() + SCHEMA_CHECK_INTERVAL;
        }
    }

    /** A statement that failed may be the first sign of a schema that has changed. */
    void checkSchemaNext() {
        checkSchemaAt = context.now();
    }

    void share(List<QueueRunner> runners) {
        for (QueueRunner runner : runners) {
            QueueState.Unshared unshared = runner.ask(QueueState::takeUnshared);
            RateLimiter.Booking booking = unshared.booking();
            if (unshared.outageEnded() && hasSchema) {
                reachable.add(runner.queue());
            }
            if (unshared.outageBegan() && hasSchema) {
                recordReachable();
                Duration age = shared.outageBegan(runner.queue());
                runner.tell((state, now) -> state.outageRecorded(age, now));
            }
            if (unshared.pause() != null && hasSchema) {
                if (shared.pause(runner.queue(), unshared.pause(), Objects.requireNonNullElse(table.get(), ""))) {
                    Events.LOG.warn("Paused {} until someone resumes it: {}", runner.queue(), unshared.pause());
                }
                runner.tell((state, now) -> state.pauseRecorded());
            }
            if (booking != null) {
                Duration untilFirst = book(booking);
                runner.tell((state, now) -> state.booked(untilFirst, booking.count(), now));
            }
        }
        recordReachable();
    }

    private void recordReachable() {
        if (hasSchema && !reachable.isEmpty()) {
            shared.outagesEnded(reachable);
            reachable.clear();
        }
    }

    private Duration book(RateLimiter.Booking booking) {
        if (hasSchema) {
            return shared.reserve(booking.name(), booking.spacing(), booking.count());
        }
        long now = context.now();
        long wait = Math.max(0, nextStarts.getOrDefault(booking.name(), now) - now);
        nextStarts.put(booking.name(), now + wait + booking.spacing().toNanos() * booking.count());
        return Duration.ofNanos(wait);
    }
}
