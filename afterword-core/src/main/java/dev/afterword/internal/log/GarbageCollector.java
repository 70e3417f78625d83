package dev.afterword.internal.log;

import dev.afterword.internal.store.StoreAdmin.Step;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Frees the space of expired rows, choosing for each segment of the log the cheaper of two ways. A large segment is
 * closed to writers and, once it is nearly all garbage, truncated; its surviving rows are carried out first. The
 * garbage of a small segment, and garbage that has waited too long for a truncation, is deleted row by row.
 */
final class GarbageCollector {
    /** With fewer rows than this, deleting them is quick enough. */
    private static final long LARGE = 20_000;
    /** So few survivors are always worth carrying out of a closed segment. */
    private static final long FEW = 1000;
    /** Bounds the time that it takes to count survivors, as that is one statement. */
    private static final long MOST_CARRIED = 1_000_000;
    /** The ring has eight segments. Five span the retention, which leaves room for those that wait to be truncated. */
    private static final int SEGMENTS_IN_RETENTION = 5;

    private static final int CARRIED_AT_ONCE = 1000;
    private static final int TRUNCATE_ATTEMPTS = 4;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(50);

    private static final String SEGMENTS = """
            select segment, is_current, is_free, garbage,
                coalesce(age >= ?::interval, false) as old, coalesce(garbage_age >= ?::interval, false) as overdue
            from afterword.segments() order by is_current
            """;
    private static final String SURVIVORS =
            "select count(*) from (select from afterword.survivors(?::integer) limit ?) counted";
    private static final String CLOSE = "select afterword.close_segment(?::integer)";
    private static final String CARRY = "select afterword.carry_survivors(?::integer, ?::integer)";
    private static final String TRUNCATE = "select afterword.truncate_segment(?::integer)";
    private static final String DELETE = "select afterword.delete_garbage(?::integer, ?::integer)";

    private final CleanupSql sql;
    private final Duration span;
    private final Consumer<Steps> runner;

    GarbageCollector(CleanupSql sql, Duration retention, Consumer<Steps> runner) {
        this.sql = sql;
        this.runner = runner;
        span = retention.dividedBy(SEGMENTS_IN_RETENTION);
    }

    /**
     * One segment.
     *
     * @param old whether it has taken rows for its share of the retention
     * @param overdue whether its oldest garbage has waited for twice that
     */
    private record Segment(int number, boolean current, boolean free, long garbage, boolean old, boolean overdue) {
        /** Carrying a row costs more than deleting one. Until the garbage is overdue, survivors may yet expire. */
        long worthCarrying() {
            return Math.min(MOST_CARRIED, overdue ? garbage / 2 : garbage / 50);
        }
    }

    void collect() {
        List<Segment> segments = sql.query(
                SEGMENTS,
                row -> new Segment(
                        row.getInt("segment"),
                        row.getBoolean("is_current"),
                        row.getBoolean("is_free"),
                        row.getLong("garbage"),
                        row.getBoolean("old"),
                        row.getBoolean("overdue")),
                span,
                span.multipliedBy(2));
        boolean ringIsFull = segments.stream().allMatch(segment -> segment.current || !segment.free);
        for (Segment segment : segments) {
            if (segment.garbage > 0 || (segment.current ? segment.old : !segment.free)) {
                collect(segment, Math.max(segment.worthCarrying(), ringIsFull ? LARGE : FEW));
            }
        }
    }

    private void collect(Segment segment, long mostToCarry) {
        long survivors = sql.number(SURVIVORS, segment.number, Math.max(LARGE, mostToCarry) + 1);
        boolean large = segment.garbage + survivors >= LARGE;
        boolean retirable = survivors <= mostToCarry;
        // With no time to wait, closing a segment is of use only if it can be truncated at once.
        boolean shouldClose = large && segment.old && (retirable || !span.isZero());
        boolean closed = !segment.current || (shouldClose && sql.truth(CLOSE, segment.number));
        if (closed && retirable && retire(segment.number)) {
            return;
        }
        if (segment.garbage > 0 && (segment.overdue || !large)) {
            runner.accept(most -> CleanupSql.unlessZero(sql.number(DELETE, segment.number, most)));
        }
    }

    /** False if a backup, an old snapshot or an open writer is in the way. A short query is waited out. */
    private boolean retire(int segment) {
        var attempts = new AtomicInteger();
        var truncated = new AtomicBoolean();
        runner.accept(most -> {
            if (sql.number(CARRY, segment, Math.min(most, CARRIED_AT_ONCE)) > 0) {
                return Optional.of(Step.NOTHING);
            }
            truncated.set(sql.truth(TRUNCATE, segment));
            if (truncated.get() || attempts.incrementAndGet() == TRUNCATE_ATTEMPTS) {
                return Optional.empty();
            }
            LockSupport.parkNanos(BETWEEN_ATTEMPTS.toNanos());
            return Optional.of(Step.NOTHING);
        });
        return truncated.get();
    }
}
