package dev.afterword.internal.log;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Records what became of leased messages, by putting settlements into the form that the schema's {@code settle} takes. */
final class LogSettling {
    // A settlement that is lost in a crash costs only a duplicate.
    private static final String SETTLE = """
            begin isolation level read committed;
            set local synchronous_commit = off;
            select afterword.settle(?::uuid[], ?::uuid[], ?::json, ?::boolean);
            commit
            """;

    private final Database database;
    private final String settle;

    LogSettling(Database database) {
        this.database = database;
        settle = database.sql(SETTLE);
    }

    /** Returns the claims that were found to be lost. */
    Set<UUID> settle(List<Settlement> settlements) {
        var finished = new ArrayList<Claim>();
        ArrayNode changes = Json.MAPPER.createArrayNode();
        for (Settlement settlement : settlements) {
            if (settlement.whole()) {
                finished.add(settlement.claim());
            } else {
                describe(settlement, changes);
            }
        }
        boolean inLanes = settlements.stream().anyMatch(one -> one.claim().lane() != Claim.Lane.NONE);
        return database.connected(connection -> settle(connection, finished, changes, inLanes));
    }

    Set<UUID> settle(Connection connection, List<Claim> finished, ArrayNode changes, boolean inLanes)
            throws SQLException {
        return Set.copyOf(Sql.query(
                connection,
                settle,
                row -> row.getObject(1, UUID.class),
                texts(finished, Claim::id),
                texts(finished, Claim::token),
                changes.toString(),
                inLanes));
    }

    /** Adds a change to a claim, and returns its list of moves to be filled. */
    static ArrayNode addChange(ArrayNode changes, Claim claim, String sent, String leaving) {
        return changes.addObject()
                .put("id", claim.id().toString())
                .put("token", claim.token().toString())
                .put("sent", sent)
                .put("leaving", leaving)
                .putArray("moves");
    }

    static String[] texts(List<Claim> claims, Function<Claim, UUID> field) {
        return claims.stream().map(field).map(UUID::toString).toArray(String[]::new);
    }

    static String seqs(Stream<Claim.Item> items) {
        return SequenceRanges.of(items.mapToLong(Claim.Item::position)).toString();
    }

    private static void describe(Settlement settlement, ArrayNode changes) {
        Stream<Claim.Item> moved = settlement.moves().stream().flatMap(move -> move.items().stream());
        ArrayNode moves = addChange(
                changes,
                settlement.claim(),
                seqs(settlement.delivered().stream()),
                seqs(Stream.concat(settlement.delivered().stream(), moved)));
        settlement.moves().forEach(move -> describe(move, moves.addObject()));
    }

    private static void describe(Settlement.Move move, ObjectNode json) {
        json.put("seqs", seqs(move.items().stream()));
        if (!(move instanceof Settlement.Returned)) {
            json.put("key", move.items().get(0).message().key());
        }
        if (move instanceof Settlement.Failed failed) {
            Duration backoff = failed.backoff();
            json.put("kind", "failed")
                    .put("wait_ms", backoff == null ? null : backoff.toMillis())
                    .put("status_code", failed.statusCode())
                    .put("error", failed.error())
                    .put("skips_dead", failed.skipsDead());
        } else if (move instanceof Settlement.Kept kept) {
            json.put("kind", "kept").put("id", kept.claim().id().toString());
        } else {
            json.put("kind", move instanceof Settlement.Postponed ? "postponed" : "returned");
        }
    }
}
