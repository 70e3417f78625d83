package dev.afterword.internal.log;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes out of a new claim what must not be delivered: messages that were cancelled, those whose row is gone, and those
 * that an open transaction is cancelling, which are tried again shortly. It costs nothing for a claim that has none.
 */
final class WithdrawalCheck {
    private static final int WAIT_MILLIS = 250;
    private static final String CHECK = """
            begin isolation level read committed;
            set local synchronous_commit = off;
            select * from afterword.check_withdrawals(?::bigint[]);
            commit
            """;

    private final String check;
    private final LogSettling settling;

    WithdrawalCheck(Database database, LogSettling settling) {
        check = database.sql(CHECK);
        this.settling = settling;
    }

    /** Returns the claim with only the messages that may be delivered, which can be none. */
    Claim narrow(Connection connection, Batch batch, Claim claim, Set<Long> doubtful) throws SQLException {
        long[] toCheck = doubtful.isEmpty()
                ? new long[0]
                : claim.items().stream()
                        .mapToLong(Claim.Item::position)
                        .filter(doubtful::contains)
                        .toArray();
        if (toCheck.length == 0 && claim.items().size() == batch.seqs().size()) {
            return claim;
        }
        // For each message that may not go, whether it is withdrawn for certain.
        Map<Long, Boolean> held = Sql.query(
                        connection, check, row -> Map.entry(row.getLong(1), row.getBoolean(2)), (Object) toCheck)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

        // Order allows no message of a key to go while another of them is in doubt, as they would be in two lanes.
        Set<String> keysInDoubt = claim.items().stream()
                .filter(item -> Boolean.FALSE.equals(held.get(item.position())))
                .flatMap(item -> Stream.ofNullable(item.message().key()))
                .collect(Collectors.toSet());
        var kept = new ArrayList<Claim.Item>();
        var cancelled = new ArrayList<Claim.Item>();
        var undecided = new ArrayList<Claim.Item>();
        var behind = new HashMap<String, List<Claim.Item>>();
        for (Claim.Item item : claim.items()) {
            String key = item.message().key();
            Boolean withdrawn = held.get(item.position());
            if (Boolean.TRUE.equals(withdrawn)) {
                cancelled.add(item);
            } else if (key == null || !keysInDoubt.contains(key)) {
                (withdrawn == null ? kept : undecided).add(item);
            } else if (behind.containsKey(key)) {
                behind.get(key).add(item);
            } else {
                undecided.add(item);
                behind.put(key, new ArrayList<>());
            }
        }

        var keptNumbers = kept.stream().map(Claim.Item::position).collect(Collectors.toCollection(HashSet::new));
        var leaving = SequenceRanges.of(batch.seqs().numbers().filter(seq -> !keptNumbers.contains(seq)));
        if (leaving.runs() == 0) {
            return claim;
        }
        ArrayNode changes = Json.MAPPER.createArrayNode();
        ArrayNode moves = LogSettling.addChange(changes, claim, "{}", leaving.toString());
        moves.addObject().put("kind", "cancelled").put("seqs", LogSettling.seqs(cancelled.stream()));
        for (Claim.Item item : undecided) {
            moves.addObject()
                    .put("kind", "postponed")
                    .put("seqs", LogSettling.seqs(Stream.of(item)))
                    .put("key", item.message().key())
                    .put("wait_ms", WAIT_MILLIS);
        }
        behind.forEach((key, items) -> moves.addObject()
                .put("kind", "returned")
                .put("seqs", LogSettling.seqs(items.stream()))
                .put("key", key));
        settling.settle(connection, List.of(), changes, claim.lane() != Claim.Lane.NONE);
        return claim.narrowedTo(kept);
    }
}
