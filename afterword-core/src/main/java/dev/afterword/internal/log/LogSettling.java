package dev.afterword.internal.log;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Puts settlements into the words of the schema's {@code settle}. */
final class LogSettling {
    // A settlement that is lost in a crash costs only a duplicate.
    private static final String SETTLE = """
            begin isolation level read committed;
            set local synchronous_commit = off;
            select afterword.settle(?::uuid[], ?::uuid[], ?::json, ?);
            commit
            """;

    private final Database database;

    LogSettling(Database database) {
        this.database = database;
    }

    Set<UUID> settle(List<Settlement> settlements) {
        var finished = new ArrayList<Claim>();
        ArrayNode changes = Json.MAPPER.createArrayNode();
        boolean inLanes = false;
        for (Settlement settlement : settlements) {
            inLanes |= settlement.claim().lane() != Claim.Lane.NONE;
            if (settlement.whole()) {
                finished.add(settlement.claim());
            } else {
                describe(settlement, changes.addObject());
            }
        }
        return Set.copyOf(database.query(
                SETTLE,
                row -> row.getObject(1, UUID.class),
                LogClaims.texts(finished, Claim::id),
                LogClaims.texts(finished, Claim::token),
                changes.toString(),
                inLanes));
    }

    private static void describe(Settlement settlement, ObjectNode change) {
        Stream<Claim.Item> moved = settlement.moves().stream().flatMap(move -> move.items().stream());
        change.put("id", settlement.claim().id().toString())
                .put("token", settlement.claim().token().toString())
                .put("sent", seqs(settlement.sent().stream()))
                .put("leaving", seqs(Stream.concat(settlement.sent().stream(), moved)));
        ArrayNode moves = change.putArray("moves");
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

    private static String seqs(Stream<Claim.Item> items) {
        return SequenceRanges.of(items.mapToLong(Claim.Item::position)).toString();
    }
}
