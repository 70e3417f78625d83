package dev.afterword.internal.table;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.Message;
import dev.afterword.RetryPolicy;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Leases due rows and reads them, in one round trip, within limits on their number and their bytes. */
final class Leasing {
    /** The start of a lease, which is also its fence, in a precision that every accepted column keeps. */
    static final String STAMP = "date_trunc('milliseconds', now())";

    // A materialized query runs once and only as far as it is read. So each LIMIT holds under every plan, and those
    // that read a running total stop the scan at the row that fills the budget.
    // The payloads are read after the commit, because a server that waits for a frozen relay must hold no row lock.
    // A writer that commits asynchronously is durable once this commit is, and only then may its row be sent.
    private static final String CLAIM = """
            {begin relay}
            select set_config('synchronous_commit', 'on', true)
            where current_setting('synchronous_commit') in ('off', 'local');
            with offered as materialized (
                select request.queue, fitting.*, row_number() over so_far as position, sum(size) over so_far as all_bytes
                from jsonb_to_recordset(?::jsonb) as request (
                    queue text, room integer, bytes bigint, poison_level integer, waits interval[], ranges jsonb,
                    postponed {id type}[]),
                lateral (
                    with sized as materialized (
                        select *, row_number() over so_far as count, sum(size) over so_far as bytes from (
                            select address, due.priority, created_at, %4$s as size
                            from jsonb_to_recordset(request.ranges)
                                as range (priority bigint, first timestamptz, last timestamptz),
                            lateral (
                                select {row} as address, {priority} as priority, {created_at} as created_at,
                                    {payload} as payload
                                from {table}
                                where {status} = {pending} and {priority} = range.priority
                                    and {created_at} between range.first and range.last
                                    and {queue} = request.queue and %2$s = request.poison_level
                                    and {id} is not null and {id} <> all (request.postponed)
                                    and ({backoff start} is null or {attempts} <= 0 or {backoff start}
                                        <= now() - request.waits[least({attempts}, cardinality(request.waits))])
                                order by {created_at} limit request.room for update skip locked) due
                            limit request.room) locked
                        window so_far as (rows unbounded preceding))
                    select * from sized
                    limit (select count from sized where sized.bytes >= request.bytes limit 1)) fitting
                window so_far as (rows unbounded preceding)
            ), taken as materialized (
                select * from offered limit (select position from offered where all_bytes >= ? limit 1)
            ), leased as (
                update {table} set {=status} = {processing}, {=attempts} = greatest({attempts}, 0) + 1,
                    {=processing_started_at} = %1$s
                where {row} = any (array(select address from taken)) returning {row} as address
            )
            select distinct on (queue) queue, count, bytes, priority, created_at, %1$s as stamp,
                (select set_config('afterword_claim.rows', array_agg(address)::text, false) is null from leased)
            from taken order by queue, count desc;
            commit;
            {begin relay}
            select %3$s, {processing_started_at} as stamp, t.ctid::text as address from {table}
            where {row} = any ((select nullif(current_setting('afterword_claim.rows', true), '')::{row type}[])::{row type}[]);
            set afterword_claim.rows = '';
            commit
            """.formatted(STAMP, Rows.POISON_LEVEL, Rows.MESSAGE, Column.sizeOf("payload"));

    private Leasing() {}

    /** Up to {@code room} rows of one queue, from these ranges. */
    record Request(ClaimRequest.Want want, int room, List<DueRange> ranges, Set<String> postponed) {
        int poisonLevel() {
            return ranges.get(0).poisonLevel();
        }
    }

    /** How much one queue gave, and the last row that was taken. */
    record Taken(int count, long bytes, long priority, Instant createdAt, Instant stamp) {}

    /** A leased row. {@code replayedAt} is the epoch if it was never replayed. */
    record Leased(Claim.Item item, Instant replayedAt) {}

    /** By queue. */
    record Result(Map<String, Taken> taken, Map<String, List<Leased>> rows) {}

    static Result lease(Connection connection, OwnTable table, List<Request> requests, long mostBytes)
            throws SQLException {
        ArrayNode json = Json.MAPPER.createArrayNode();
        requests.forEach(request -> describe(request, json.addObject()));
        var result = new Result(new HashMap<>(), new HashMap<>());
        try (var statement = Sql.prepare(connection, table.sql(connection, CLAIM), json.toString(), mostBytes)) {
            statement.execute();
            Sql.nextRows(statement, row -> true);
            Sql.nextRows(statement, row -> Map.entry(row.getString("queue"), takenOf(row)))
                    .forEach(entry -> result.taken.put(entry.getKey(), entry.getValue()));
            for (var row = Sql.nextResult(statement); row.next(); ) {
                Message<byte[]> message = Rows.message(row, true);
                Taken taken = result.taken.get(message.queue());
                if (taken != null && taken.stamp.equals(Sql.instantOrNull(row, "stamp"))) {
                    result.rows
                            .computeIfAbsent(message.queue(), queue -> new ArrayList<>(taken.count))
                            .add(new Leased(
                                    new Claim.Item(Rows.position(row.getString("address")), message),
                                    message.replayed() ? Sql.instant(row, "dispatched_at") : Instant.EPOCH));
                }
            }
        }
        return result;
    }

    private static Taken takenOf(ResultSet row) throws SQLException {
        return new Taken(
                row.getInt("count"),
                row.getLong("bytes"),
                row.getLong("priority"),
                Sql.instant(row, "created_at"),
                Sql.instant(row, "stamp"));
    }

    private static void describe(Request request, ObjectNode json) {
        json.put("queue", request.want.queue())
                .put("room", request.room)
                .put("bytes", request.want.bytes())
                .put("poison_level", request.poisonLevel());
        RetryPolicy retry = request.want.options().retry();
        ArrayNode waits = json.putArray("waits");
        long wait = 0;
        for (int attempts = 1; wait < retry.max().toMillis(); attempts++) {
            wait = retry.backoff(attempts, 0).toMillis();
            waits.add(wait + " ms");
        }
        ArrayNode ranges = json.putArray("ranges");
        for (DueRange range : request.ranges) {
            ranges.addObject()
                    .put("priority", range.priority())
                    .put("first", Rows.lowerBound(range.first()))
                    .put("last", Rows.upperBound(range.last()));
        }
        ArrayNode postponed = json.putArray("postponed");
        request.postponed.forEach(postponed::add);
    }
}
