package dev.afterword.internal.table;

import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * Finds out where in the table rows are waiting. The usual index knows neither queue nor backoff, so a claim that
 * searched for itself would pass every waiting row each time. The search is split by how often it is affordable:
 *
 * <ul>
 *   <li>each pass reads the newest rows;
 *   <li>about once a second, a pass also looks for expired leases and for signs of a replay;
 *   <li>for about a twentieth of the time, a full scan finds the rest: other relays' retries, and slow commits.
 * </ul>
 */
final class BacklogScan {
    private static final Duration COMMIT_SLACK = Duration.ofMillis(500);
    private static final long SECOND = Duration.ofSeconds(1).toNanos();
    /** After a costly query, wait this many times as long as it took. */
    private static final int REST_FACTOR = 20;
    /** A full scan that was slow for some other reason than its size must not put off the next one for long. */
    private static final long LONGEST_REST_PER_ROW = 10_000;

    private static final int MOST_IDLE_PRIORITIES = 64;

    private static final String ROWS = """
            select {queue} as queue, {priority} as priority, {attempts} as attempts, {created_at} as created_at,
                {backoff start} as started, %s as poison_level,\s""".formatted(Rows.POISON_LEVEL);
    private static final String SUMMARY = """
            {begin relay}
            select now();
            select queue, poison_level, priority, attempts, expired, count(*),
                min(created_at) as first, max(created_at) as last, min(coalesce(started, 'epoch')) as started,
                bool_or(num_nulls(priority, attempts, created_at) > 0) as incomplete
            from (%s) waiting where queue is not null group by 1, 2, 3, 4, 5;
            commit
            """;
    private static final String EXPIRED = """
            union all
            %s true from {table}
            where ? and {status} = {processing} and ({lease start} >= now() - ?::interval) is not true
            """.formatted(ROWS);
    private static final String FULL =
            SUMMARY.formatted(ROWS + "false as expired from {table} where {status} = {pending}\n" + EXPIRED);
    // With the priority given, the index leads straight to the newest rows, and to replayed rows that are older than
    // the
    // whole backlog. Between the known priorities the index is empty.
    private static final String PARTIAL = SUMMARY.formatted("""
            select found.* from unnest(?::bigint[], ?::bigint[]) as known (level, next), lateral (
                %1$s false as expired from {table} where {status} = {pending} and {priority} = known.level
                    and {created_at} between ?::timestamptz and now() + interval '1 minute'
                union all
                %1$s false from {table}
                where ? and {status} = {pending} and {priority} = known.level and {created_at} < ?::timestamptz
                union all
                %1$s false from {table}
                where {status} = {pending} and {priority} > known.level and {priority} < known.next
                offset 0) found
            """.formatted(ROWS) + EXPIRED);
    private static final String DEAD_LETTERS = """
            {begin relay}
            select now(), count(*), count(*) filter (where ({failed_at} > ?::timestamptz) is not true)
            from {table} where {status} = {failed};
            commit
            """;

    private final OwnTable table;
    private final Duration lease;
    private final LongSupplier nanoTime;
    private final TreeSet<Long> priorities = new TreeSet<>(List.of(0L));
    private Instant lastScan = Instant.EPOCH;
    private Instant backlogStart = Instant.EPOCH;
    private DeadLetters deadLetters = new DeadLetters(Instant.EPOCH, 0, 0);
    private long fullScanDueAt;
    private long leasesDueAt;
    private long deadLettersDueAt;

    BacklogScan(OwnTable table, Duration lease, LongSupplier nanoTime) {
        this.table = table;
        this.lease = lease;
        this.nanoTime = nanoTime;
        fullScanDueAt = nanoTime.getAsLong();
        leasesDueAt = fullScanDueAt;
        deadLettersDueAt = fullScanDueAt;
    }

    /**
     * Waiting rows that are alike.
     *
     * @param started the earliest start of their last attempts
     * @param needsRecovery whether they must be {@linkplain Recovery recovered} before they can be claimed
     */
    record Group(DueRange range, int attempts, Instant started, boolean needsRecovery, long rows) {}

    /** What a scan found; {@code full} if it read all waiting rows. */
    record Result(Instant now, List<Group> groups, boolean full) {}

    /** How many there are, and how many of them were there at the count before. */
    private record DeadLetters(Instant at, long count, long stillThere) {}

    void scanFullyNext() {
        fullScanDueAt = nanoTime.getAsLong();
    }

    Result scan(Connection connection) throws SQLException {
        if (nanoTime.getAsLong() - deadLettersDueAt >= 0) {
            countDeadLetters(connection);
        }
        Result result = nanoTime.getAsLong() - fullScanDueAt >= 0 ? full(connection) : partial(connection);
        result.groups.forEach(group -> priorities.add(group.range.priority()));
        lastScan = result.now;
        return result;
    }

    // A replayed row keeps its place in the index, perhaps among a million others. But it leaves the dead letters.
    private void countDeadLetters(Connection connection) throws SQLException {
        long began = nanoTime.getAsLong();
        Sql.Row<DeadLetters> counts = row -> new DeadLetters(Sql.instant(row, "now"), row.getLong(2), row.getLong(3));
        DeadLetters counted = Sql.query(connection, table.sql(connection, DEAD_LETTERS), counts, deadLetters.at)
                .get(0);
        if (counted.stillThere < deadLetters.count) {
            scanFullyNext();
        }
        deadLetters = counted;
        deadLettersDueAt = nanoTime.getAsLong() + Math.max(SECOND, restAfter(began, counted.count));
    }

    private Result full(Connection connection) throws SQLException {
        long began = nanoTime.getAsLong();
        Result result = read(connection, true, true, lease);
        long rows = result.groups.stream().mapToLong(Group::rows).sum();
        fullScanDueAt = nanoTime.getAsLong() + restAfter(began, rows);
        leasesDueAt = nanoTime.getAsLong() + SECOND;
        backlogStart = result.groups.stream()
                .map(group -> group.range.first())
                .min(Comparator.naturalOrder())
                .orElse(result.now);
        if (priorities.size() > MOST_IDLE_PRIORITIES) {
            priorities.clear();
        }
        return result;
    }

    private long restAfter(long began, long rows) {
        return Math.min(REST_FACTOR * (nanoTime.getAsLong() - began), SECOND + rows * LONGEST_REST_PER_ROW);
    }

    private Result partial(Connection connection) throws SQLException {
        boolean thorough = nanoTime.getAsLong() - leasesDueAt >= 0;
        long[] known = priorities.stream().mapToLong(Long::longValue).toArray();
        Result result = read(
                connection,
                false,
                LongStream.concat(LongStream.of(Long.MIN_VALUE), LongStream.of(known))
                        .toArray(),
                LongStream.concat(LongStream.of(known), LongStream.of(Long.MAX_VALUE))
                        .toArray(),
                lastScan.minus(COMMIT_SLACK),
                thorough,
                Rows.timestamp(backlogStart),
                thorough,
                lease);
        if (thorough) {
            leasesDueAt = nanoTime.getAsLong() + SECOND;
        }
        return result;
    }

    private Result read(Connection connection, boolean full, Object... parameters) throws SQLException {
        try (var statement = Sql.prepare(connection, table.sql(connection, full ? FULL : PARTIAL), parameters)) {
            statement.execute();
            Instant now =
                    Sql.nextRows(statement, row -> Sql.instant(row, "now")).get(0);
            return new Result(now, Sql.nextRows(statement, row -> group(row, now)), full);
        }
    }

    private static Group group(ResultSet row, Instant now) throws SQLException {
        var range = new DueRange(
                row.getString("queue"),
                row.getInt("poison_level"),
                row.getLong("priority"),
                Objects.requireNonNullElse(Sql.instantOrNull(row, "first"), now),
                Objects.requireNonNullElse(Sql.instantOrNull(row, "last"), now));
        return new Group(
                range,
                row.getInt("attempts"),
                Sql.instant(row, "started"),
                row.getBoolean("expired") || row.getBoolean("incomplete"),
                row.getLong("count"));
    }
}
