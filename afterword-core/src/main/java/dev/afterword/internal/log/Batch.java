package dev.afterword.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.PoisonRule;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;

/** A row of the {@code batch} table that a claim has just leased: the numbers of some messages of one queue. */
record Batch(
        UUID id,
        String queue,
        SequenceRanges seqs,
        int attempts,
        boolean replayed,
        Claim.Lane lane,
        boolean poisonCandidate,
        Instant dueAt) {

    static Batch of(JsonNode row) {
        JsonNode key = row.path("key");
        return new Batch(
                UUID.fromString(row.path("id").asText()),
                row.path("queue").asText(),
                SequenceRanges.parse(row.path("seqs").asText()),
                row.path("attempts").asInt(),
                row.path("replayed").asBoolean(),
                key.isNull() ? Claim.Lane.NONE : key.asText().isEmpty() ? Claim.Lane.PARTITION : Claim.Lane.KEY,
                row.path("expiries").asInt() >= PoisonRule.CANDIDATE_AFTER,
                OffsetDateTime.parse(row.path("due_at").asText()).toInstant());
    }

    Claim claim(UUID token, Instant claimedAt, List<Claim.Item> items) {
        return new Claim(id, token, queue, lane, poisonCandidate, dueAt, claimedAt, items);
    }
}
