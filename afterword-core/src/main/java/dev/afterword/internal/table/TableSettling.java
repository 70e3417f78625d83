package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.RetryPolicy;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Records outcomes in leased rows, and renews their leases. The table has no claim token, so a write changes a row only
 * if its {@code attempts} and {@code processing_started_at} are still as the claim left them.
 */
final class TableSettling {
    // There is no join, and no status that an index could serve, so under any statistics the plan goes straight to the
    // rows. The result is small, so the server never waits for a frozen relay to read it before it commits.
    private static final String FENCED = """
            with held as materialized (
                select claim, id::{id type}, attempts, timestamptz 'epoch' + stamp * interval '1 ms' as stamp
                from unnest(?::integer[], ?::text[], ?::integer[], ?::bigint[]) as held (claim, id, attempts, stamp)
            ), written as (
                update {table} set %s
                where %s and {status}::text || '' = {processing}
                    and (({id}::{id type}, {attempts}::integer, {processing_started_at}::timestamptz)
                        in (select id, attempts, stamp from held)) is true
                returning {id}::{id type} as id
            )
            select claim, %s as stamp, count(*) filter (
                where (select count(*) from written) = (select count(*) from held) or id in (select id from written))
            from held group by claim;
            """;
    private static final String BY_ID = "{id} = any (array(select id from held))";
    private static final String BY_ADDRESS = "t.ctid = any ((select ?::tid[])::tid[])";
    private static final String DELIVERED =
            "{=status} = {completed}, {=dispatched_at} = now(), {=error_message} = null";
    // With no error, no attempt was made. With no shift, the row is due at once or, if it failed, never.
    // Without a zone, a time far ahead is put on a whole minute, which tells it from one written east of UTC.
    private static final String MOVED = """
            ({=status}, {=attempts}, {=processing_started_at}, {=dispatched_at}, {=failed_at}, {=error_message}) = (
                select case when dead then {failed} when not dead then {pending} else {status} end,
                    {attempts} - (move.error is null)::integer,
                    case when {start lacks zone} and shifted > now() + interval '9 minutes'
                        then date_trunc('minute', shifted) + interval '1 minute' else shifted end,
                    case when not dead then {dispatched_at} end, case when dead then now() end,
                    coalesce(left(move.error, {error length}), {error_message})
                from jsonb_to_record((select ?::jsonb) -> {id}::text) as move (error text, shift bigint), lateral (
                    select move.error is not null and move.shift is null as dead,
                        now() + move.shift * interval '1 ms' as shifted) verdict)
            """;
    // Losing this commit in a crash costs only a duplicate, and the next claim makes it durable.
    private static final String BEGIN_SETTLING = "{begin relay} set local synchronous_commit = off;\n";
    private static final String SETTLE = BEGIN_SETTLING + fenced(DELIVERED, BY_ID) + fenced(MOVED, BY_ID) + "commit";
    private static final String SETTLE_IN_PLACE = BEGIN_SETTLING + fenced(DELIVERED, BY_ADDRESS) + "commit";
    private static final String RENEW =
            "{begin relay}" + fenced("{=processing_started_at} = " + Leasing.STAMP, BY_ID) + "commit";

    private final Database database;
    private final OwnTable table;
    private final Map<UUID, Held> held = new ConcurrentHashMap<>();

    TableSettling(Database database, OwnTable table) {
        this.database = database;
        this.table = table;
    }

    /** What the table cannot remember of a claim. */
    record Held(Instant stamp, RetryPolicy retry, int poisonLevel) {}

    private record Written(int claim, Instant stamp, int rows) {}

    void hold(Claim claim, Held state) {
        held.put(claim.id(), state);
    }

    Held stateOf(Claim claim) {
        return requireNonNull(held.get(claim.id()));
    }

    /** Forgets the claim, if that was the last of it. */
    void release(Settlement settlement) {
        if (size(settlement) == settlement.claim().items().size()) {
            held.remove(settlement.claim().id());
        }
    }

    Set<UUID> settle(List<Settlement> settlements) {
        var sent = new Fences();
        var moved = new Fences();
        ObjectNode moves = Json.MAPPER.createObjectNode();
        for (int i = 0; i < settlements.size(); i++) {
            Held state = stateOf(settlements.get(i).claim());
            sent.add(i, settlements.get(i).delivered(), state);
            for (Settlement.Move move : settlements.get(i).moves()) {
                moved.add(i, move.items(), state);
                if (move instanceof Settlement.Failed failed) {
                    describe(
                            failed,
                            state.retry,
                            moves.putObject(Rows.id(failed.item().message())));
                }
            }
        }
        Object[] sentRows = sent.parameters();
        var unwritten = new HashMap<Integer, Integer>();
        for (int i = 0; i < settlements.size(); i++) {
            unwritten.put(i, size(settlements.get(i)));
        }
        // Most rows are sent, and are still where the claim left them, which saves the look-up by id.
        if (moved.rows.isEmpty() && table.addressable()) {
            subtract(unwritten, write(SETTLE_IN_PLACE, 1, join(sentRows, new Object[] {sent.addresses()})));
        }
        if (!unwritten.isEmpty()) {
            subtract(unwritten, write(SETTLE, 2, join(sentRows, moved.parameters(), new Object[] {moves.toString()})));
        }
        return unwritten.keySet().stream()
                .map(i -> settlements.get(i).claim().id())
                .collect(Collectors.toSet());
    }

    private static void subtract(Map<Integer, Integer> unwritten, List<Written> writes) {
        for (Written written : writes) {
            unwritten.computeIfPresent(
                    written.claim, (claim, left) -> left == written.rows ? null : left - written.rows);
        }
    }

    private static Object[] join(Object[]... parameters) {
        return Stream.of(parameters).flatMap(Stream::of).toArray();
    }

    private static int size(Settlement settlement) {
        return settlement.delivered().size()
                + settlement.moves().stream()
                        .mapToInt(move -> move.items().size())
                        .sum();
    }

    Set<UUID> renew(List<Claim> claims) {
        var fences = new Fences();
        for (int i = 0; i < claims.size(); i++) {
            fences.add(i, claims.get(i).items(), stateOf(claims.get(i)));
        }
        var lost = new HashSet<UUID>();
        for (Written written : write(RENEW, 1, fences.parameters())) {
            Claim claim = claims.get(written.claim);
            Held state = stateOf(claim);
            // A claim that has lost only some rows, as when a user deletes one, must go on renewing the others.
            if (written.rows == 0) {
                lost.add(claim.id());
            } else {
                hold(claim, new Held(written.stamp, state.retry, state.poisonLevel));
            }
        }
        return lost;
    }

    // The table has no column for the next attempt. A row is due once its nominal backoff has passed since
    // processing_started_at, so jitter and Retry-After are stored by shifting that time.
    private static void describe(Settlement.Failed failed, RetryPolicy retry, ObjectNode move) {
        move.put("error", Rows.error(failed.statusCode(), failed.error()));
        Duration backoff = failed.backoff();
        if (backoff != null) {
            move.put(
                    "shift",
                    backoff.minus(retry.backoff(failed.item().message().attempt(), 0))
                            .toMillis());
        }
    }

    private List<Written> write(String script, int statements, Object[] parameters) {
        return database.connected(connection -> {
            var written = new ArrayList<Written>();
            try (var statement = Sql.prepare(connection, table.sql(connection, script), parameters)) {
                statement.execute();
                for (int i = 0; i < statements; i++) {
                    written.addAll(Sql.nextRows(
                            statement, row -> new Written(row.getInt(1), Sql.instant(row, "stamp"), row.getInt(3))));
                }
            }
            return written;
        });
    }

    private static String fenced(String assignments, String rows) {
        return FENCED.formatted(assignments, rows, Leasing.STAMP);
    }

    /** The rows of one fenced statement, as its parameters. */
    private static final class Fences {
        private final IntStream.Builder claims = IntStream.builder();
        private final List<Claim.Item> rows = new ArrayList<>();
        private final IntStream.Builder attempts = IntStream.builder();
        private final LongStream.Builder stamps = LongStream.builder();

        void add(int claim, List<Claim.Item> items, Held state) {
            for (Claim.Item item : items) {
                claims.add(claim);
                rows.add(item);
                attempts.add(item.message().attempt());
                stamps.add(state.stamp.toEpochMilli());
            }
        }

        String[] addresses() {
            return rows.stream().map(row -> Rows.ctid(row.position())).toArray(String[]::new);
        }

        /** Can be asked for only once. */
        Object[] parameters() {
            return new Object[] {
                claims.build().toArray(),
                rows.stream().map(row -> Rows.id(row.message())).toArray(String[]::new),
                attempts.build().toArray(),
                stamps.build().toArray()
            };
        }
    }
}
