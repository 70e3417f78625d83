package dev.afterword.internal.table;

import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Finds out where rows wait. The usual index knows neither queue nor backoff, so a claim that searched for itself
 * would pass every waiting row each time. Instead each pass looks at the newest rows, about one a second at the leases,
 * and the whole backlog is looked at for about a twentieth of the time. That finds replays, other relays' retries and
 * rows that were slow to commit.
 */
final class Survey {
    private static final Duration SLACK = Duration.ofMillis(500);
    private static final int REST_FACTOR = 20;
    // A survey that was slow for some other reason than its size must not put off the next for long.
    private static final long LONGEST_REST = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST_REST_PER_ROW = 10_000;
    private static final long LEASES_EVERY = Duration.ofSeconds(1).toNanos();
    private static final int MOST_IDLE_PRIORITIES = 64;

    private static final String ROWS =
            "select queue, priority, attempts, created_at, processing_started_at, error_message, ";
    private static final String SUMMARY = OwnTable.BEGIN + """
            select now();
            select queue, %s as suspicion, priority, attempts, expired, count(*),
                min(created_at) as first, max(created_at) as last,
                min(coalesce(processing_started_at, 'epoch')) as started,
                bool_or(num_nulls(priority, attempts, created_at) > 0) as incomplete
            from (%%s) waiting where queue is not null group by 1, 2, 3, 4, 5;
            commit
            """.formatted(Rows.SUSPICION);
    private static final String EXPIRED = """
            union all
            %s true from {table} where ? and status = 'processing' and (processing_started_at >= now() - ?) is not true
            """.formatted(ROWS);
    private static final String ALL =
            SUMMARY.formatted(ROWS + "false as expired from {table} where status = 'pending'\n" + EXPIRED);
    // With the priority given, the index leads straight to the newest rows. Between known priorities it is empty.
    private static final String NEWEST = SUMMARY.formatted("""
            select found.* from unnest(?::bigint[], ?::bigint[]) as known (level, next), lateral (
                %1$s false as expired from {table}
                where status = 'pending' and priority = level and created_at between ? and now() + interval '1 minute'
                union all
                %1$s false from {table} where status = 'pending' and priority > level and priority < next
                offset 0) found
            """.formatted(ROWS) + EXPIRED);

    private final OwnTable table;
    private final Duration lease;
    private final TreeSet<Long> priorities = new TreeSet<>(List.of(0L));
    private Instant lastLook = Instant.EPOCH;
    private long wholeDueAt = System.nanoTime();
    private long leasesDueAt = wholeDueAt;

    Survey(OwnTable table, Duration lease) {
        this.table = table;
        this.lease = lease;
    }

    /**
     * Rows that are alike.
     *
     * @param started the earliest start of their last attempts
     * @param unfit whether they must be {@linkplain Recovery recovered} before they can be claimed
     */
    record Group(Span span, int attempts, Instant started, boolean unfit, long rows) {}

    /** What a look found; {@code whole} if it was at all rows. */
    record Sight(Instant now, List<Group> groups, boolean whole) {}

    void lookAtAllNext() {
        wholeDueAt = System.nanoTime();
    }

    Sight look(Connection connection) throws SQLException {
        long began = System.nanoTime();
        boolean leases = began - leasesDueAt >= 0;
        Sight sight = began - wholeDueAt >= 0 ? read(connection, true, true, lease) : newest(connection, leases);
        if (leases || sight.whole) {
            leasesDueAt = System.nanoTime() + LEASES_EVERY;
        }
        if (sight.whole) {
            long ended = System.nanoTime();
            long rows = sight.groups.stream().mapToLong(Group::rows).sum();
            wholeDueAt = ended + Math.min(REST_FACTOR * (ended - began), LONGEST_REST + rows * LONGEST_REST_PER_ROW);
            if (priorities.size() > MOST_IDLE_PRIORITIES) {
                priorities.clear();
            }
        }
        sight.groups.forEach(group -> priorities.add(group.span.priority()));
        lastLook = sight.now;
        return sight;
    }

    private Sight newest(Connection connection, boolean leases) throws SQLException {
        long[] known = priorities.stream().mapToLong(Long::longValue).toArray();
        return read(
                connection,
                false,
                LongStream.concat(LongStream.of(Long.MIN_VALUE), LongStream.of(known))
                        .toArray(),
                LongStream.concat(LongStream.of(known), LongStream.of(Long.MAX_VALUE))
                        .toArray(),
                lastLook.minus(SLACK),
                leases,
                lease);
    }

    private Sight read(Connection connection, boolean whole, Object... parameters) throws SQLException {
        try (var statement = Sql.prepare(connection, table.sql(connection, whole ? ALL : NEWEST), parameters)) {
            statement.execute();
            Instant now =
                    Sql.nextRows(statement, row -> Sql.instant(row, "now")).get(0);
            return new Sight(now, Sql.nextRows(statement, row -> group(row, now)), whole);
        }
    }

    private static Group group(ResultSet row, Instant now) throws SQLException {
        var span = new Span(
                row.getString("queue"),
                row.getInt("suspicion"),
                row.getLong("priority"),
                Objects.requireNonNullElse(Sql.instantOrNull(row, "first"), now),
                Objects.requireNonNullElse(Sql.instantOrNull(row, "last"), now));
        return new Group(
                span,
                row.getInt("attempts"),
                Sql.instant(row, "started"),
                row.getBoolean("expired") || row.getBoolean("incomplete"),
                row.getLong("count"));
    }
}
