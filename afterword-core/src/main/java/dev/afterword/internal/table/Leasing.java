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
import java.util.UUID;

/** Leases rows and reads them, in one round trip. */
final class Leasing {
    /** The start of a lease, which is also its fence, in a precision that every accepted column keeps. */
    static final String STAMP = "date_trunc('milliseconds', now())";

    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

    // A materialized query runs once and only as far as it is read, so each LIMIT holds under every plan, and those
    // that read a running total stop the scan at the row that fills the budget.
    // The payloads follow the commit: a server that waits for a frozen relay to take them must hold no row lock.
    // A writer that commits asynchronously is durable once this commit is, and only then may its row be sent.
    private static final String CLAIM =
            OwnTable.BEGIN + """
            select set_config('synchronous_commit', 'on', true)
            where current_setting('synchronous_commit') in ('off', 'local');
            with offered as materialized (
                select ask.queue, fitting.*, row_number() over so_far as place, sum(size) over so_far as all_bytes
                from jsonb_to_recordset(?::jsonb) as ask (
                    queue text, room integer, bytes bigint, suspicion integer, waits interval[], spans jsonb,
                    postponed uuid[]),
                lateral (
                    with sized as materialized (
                        select *, row_number() over so_far as count, sum(size) over so_far as bytes from (
                            select address, due.priority, created_at, coalesce(case
                                when pg_column_compression(payload) is null then pg_column_size(payload)
                                else octet_length(payload::text) end, 0) as size
                            from jsonb_to_recordset(ask.spans)
                                as span (priority bigint, first timestamptz, last timestamptz),
                            lateral (
                                select {row} as address, t.priority, created_at, payload from {table} t
                                where status = 'pending' and t.priority = span.priority
                                    and created_at between span.first and span.last
                                    and t.queue = ask.queue and %2$s = ask.suspicion and id <> all (ask.postponed)
                                    and (processing_started_at is null or attempts <= 0 or processing_started_at
                                        <= now() - ask.waits[least(attempts, cardinality(ask.waits))])
                                order by created_at limit ask.room for update skip locked) due
                            limit ask.room) locked
                        window so_far as (rows unbounded preceding))
                    select * from sized limit (select count from sized where sized.bytes >= ask.bytes limit 1)) fitting
                window so_far as (rows unbounded preceding)
            ), taken as materialized (
                select * from offered limit (select place from offered where all_bytes >= ? limit 1)
            ), leased as (
                update {table} set status = 'processing', attempts = greatest(attempts, 0) + 1,
                    processing_started_at = %1$s
                where {row} = any (array(select address from taken)) returning {row} as address
            )
            select distinct on (queue) queue, count, bytes, priority, created_at, %1$s as stamp,
                (select set_config('afterword_claim.rows', array_agg(address)::text, false) is null from leased)
            from taken order by queue, count desc;
            commit;
            """.formatted(STAMP, Rows.SUSPICION) + OwnTable.BEGIN + """
            select %s, processing_started_at, ctid::text as address from {table}
            where {row} = any ((select nullif(current_setting('afterword_claim.rows', true), '')::{row type}[])::{row type}[]);
            set afterword_claim.rows = '';
            commit
            """.formatted(Rows.MESSAGE);

    private Leasing() {}

    /** Up to {@code room} rows of one queue, from these spans. */
    record Ask(ClaimRequest.Want want, int room, List<Span> spans, Set<UUID> postponed) {
        int suspicion() {
            return spans.get(0).suspicion();
        }
    }

    /** How much one queue gave, and the last row that was taken. */
    record Yield(int count, long bytes, long priority, Instant createdAt, Instant stamp) {}

    /** A leased row. {@code replayedAt} is the epoch if it was never replayed. */
    record Leased(Claim.Item item, Instant replayedAt) {}

    /** By queue. */
    record Result(Map<String, Yield> yields, Map<String, List<Leased>> rows) {}

    static Result lease(Connection connection, OwnTable table, List<Ask> asks, long mostBytes) throws SQLException {
        ArrayNode json = Json.MAPPER.createArrayNode();
        asks.forEach(ask -> describe(ask, json.addObject()));
        var result = new Result(new HashMap<>(), new HashMap<>());
        try (var statement = Sql.prepare(connection, table.sql(connection, CLAIM), json.toString(), mostBytes)) {
            statement.execute();
            Sql.nextRows(statement, row -> true);
            Sql.nextRows(statement, row -> Map.entry(row.getString("queue"), yieldOf(row)))
                    .forEach(entry -> result.yields.put(entry.getKey(), entry.getValue()));
            for (var row = Sql.nextResult(statement); row.next(); ) {
                Message<byte[]> message = Rows.message(row, true);
                Yield yield = result.yields.get(message.queue());
                if (yield != null && yield.stamp.equals(Sql.instantOrNull(row, "processing_started_at"))) {
                    result.rows
                            .computeIfAbsent(message.queue(), queue -> new ArrayList<>(yield.count))
                            .add(new Leased(
                                    new Claim.Item(Rows.position(row.getString("address")), message),
                                    message.replayed() ? Sql.instant(row, "dispatched_at") : Instant.EPOCH));
                }
            }
        }
        return result;
    }

    private static Yield yieldOf(ResultSet row) throws SQLException {
        return new Yield(
                row.getInt("count"),
                row.getLong("bytes"),
                row.getLong("priority"),
                Sql.instant(row, "created_at"),
                Sql.instant(row, "stamp"));
    }

    private static void describe(Ask ask, ObjectNode json) {
        json.put("queue", ask.want.queue())
                .put("room", ask.room)
                .put("bytes", ask.want.bytes())
                .put("suspicion", ask.suspicion());
        RetryPolicy retry = ask.want.options().retry();
        ArrayNode waits = json.putArray("waits");
        long wait = 0;
        for (int attempts = 1; wait < retry.max().toMillis(); attempts++) {
            wait = retry.backoff(attempts, 0).toMillis();
            waits.add(wait + " ms");
        }
        ArrayNode spans = json.putArray("spans");
        for (Span span : ask.spans) {
            spans.addObject()
                    .put("priority", span.priority())
                    .put("first", span.first().isBefore(EARLIEST) ? "-infinity" : text(span.first()))
                    .put("last", span.last().isAfter(LATEST) ? "infinity" : text(span.last()));
        }
        ArrayNode postponed = json.putArray("postponed");
        ask.postponed.forEach(id -> postponed.add(id.toString()));
    }

    // PostgreSQL reads ISO years of four digits only.
    private static String text(Instant time) {
        return (time.isBefore(EARLIEST) ? EARLIEST : time.isAfter(LATEST) ? LATEST : time).toString();
    }
}
