package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.util.ArrayList;
import java.util.List;

/** A claim that this relay holds, and what has become of its messages since it was last settled. */
final class Lease {
    private Claim claim;
    private List<Attempt> attempts = new ArrayList<>();
    private List<Claim.Item> delivered = new ArrayList<>();
    private List<Claim.Item> postponed = new ArrayList<>();
    private List<Settlement.Move> moves = new ArrayList<>();
    private List<Lease> parked = new ArrayList<>();
    private int unfinished;
    private long bytes;

    final long receivedAt;
    long expiresAt;
    long settledAt;
    boolean lost;

    /** False for a parked message's lease, until the store has recorded the settlement that creates it. */
    boolean stored = true;

    Lease(Claim claim, long receivedAt, long expiresAt) {
        this.claim = claim;
        this.receivedAt = receivedAt;
        this.expiresAt = expiresAt;
        settledAt = receivedAt;
    }

    /**
     * A settlement on its way to the store, with what follows once it is recorded.
     *
     * @param parked the leases that it creates
     * @param bytes the memory that it frees
     * @param last whether it ends the lease
     */
    record Report(Lease lease, Settlement settlement, List<Lease> parked, long bytes, boolean last) {}

    Claim claim() {
        return claim;
    }

    List<Attempt> attempts() {
        return attempts;
    }

    long bytes() {
        return bytes;
    }

    void add(Attempt attempt) {
        attempts.add(attempt);
        unfinished++;
        bytes += attempt.bytes;
    }

    boolean finished() {
        return unfinished == 0;
    }

    boolean hasOutcomes() {
        return unfinished < attempts.size();
    }

    /** Whether something may be waiting for it to be settled: the next claim of its lane, or a retry. */
    boolean isUrgent() {
        return finished() || !moves.isEmpty() || !postponed.isEmpty();
    }

    void delivered(Attempt attempt) {
        unfinished--;
        delivered.add(attempt.item);
    }

    /** Messages without a key are postponed together. Each of the others goes to the lane of its own key. */
    void postpone(Attempt attempt) {
        if (claim.lane() == Claim.Lane.NONE) {
            unfinished--;
            postponed.add(attempt.item);
        } else {
            move(new Settlement.Postponed(List.of(attempt.item)));
        }
    }

    void move(Settlement.Move move) {
        unfinished -= move.items().size();
        moves.add(move);
    }

    /** Gives a message a lease of its own in its key's lane, so that this lease can end without it. */
    Lease park(Attempt attempt) {
        var own = new Lease(claim.parked(attempt.item), receivedAt, expiresAt);
        own.stored = false;
        own.add(attempt);
        bytes -= attempt.bytes;
        attempt.lease = own;
        move(new Settlement.Kept(own.claim));
        parked.add(own);
        return own;
    }

    /** Reports the outcomes so far, and forgets their messages, so that one slow message keeps no others in memory. */
    Report report(long now) {
        if (!postponed.isEmpty()) {
            moves.add(new Settlement.Postponed(postponed));
        }
        var settlement = new Settlement(claim, delivered, moves);
        attempts = finished()
                ? List.of()
                : attempts.stream()
                        .filter(attempt -> attempt.state != Attempt.State.ENDED && attempt.lease == this)
                        .toList();
        long kept = attempts.stream().mapToLong(attempt -> attempt.bytes).sum();
        var report = new Report(this, settlement, parked, bytes - kept, finished());
        claim = claim.narrowedTo(attempts.stream().map(attempt -> attempt.item).toList());
        bytes = kept;
        delivered = new ArrayList<>();
        postponed = new ArrayList<>();
        moves = new ArrayList<>();
        parked = new ArrayList<>();
        settledAt = now;
        return report;
    }
}
