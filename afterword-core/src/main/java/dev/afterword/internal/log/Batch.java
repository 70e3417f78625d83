package dev.afterword.internal.log;

import dev.afterword.internal.store.Claim;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A parcel that a claim has just leased.
 *
 * @param lane null for no lane, empty for a slot, or else the parked key
 */
record Batch(
        UUID id,
        String queue,
        SequenceRanges seqs,
        int priority,
        int attempts,
        boolean replayed,
        @Nullable String lane,
        boolean poisonCandidate,
        Instant dueAt) {

    Claim claim(UUID token, Instant claimedAt, List<Claim.Item> items) {
        var kind = lane == null ? Claim.Lane.NONE : lane.isEmpty() ? Claim.Lane.PARTITION : Claim.Lane.KEY;
        return new Claim(id, token, queue, kind, poisonCandidate, dueAt, claimedAt, items);
    }
}
