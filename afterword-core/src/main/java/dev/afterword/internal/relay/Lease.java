package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.util.ArrayList;
import java.util.List;

/** A claim in this relay's hands, and what has become of its messages since it was last settled. */
final class Lease {
    private Claim claim;
    private List<Attempt> attempts = new ArrayList<>();
    private List<Claim.Item> sent = new ArrayList<>();
    private List<Claim.Item> postponed = new ArrayList<>();
    private List<Settlement.Move> moves = new ArrayList<>();
    private List<Lease> parked = new ArrayList<>();
    private int open;
    private long bytes;

    final long receivedAt;
    long expiresAt;
    long settledAt;
    boolean lost;

    /** False for a parked message until the settlement that makes its parcel has been stored. */
    boolean stored = true;

    Lease(Claim claim, long receivedAt, long expiresAt) {
        this.claim = claim;
        this.receivedAt = receivedAt;
        this.expiresAt = expiresAt;
        settledAt = receivedAt;
    }

    /** A settlement on its way to the store, with what follows once it is there. */
    record Report(
            QueueRunner runner, Lease lease, Settlement settlement, List<Lease> parked, long bytes, boolean last) {}

    Claim claim() {
        return claim;
    }

    List<Attempt> attempts() {
        return attempts;
    }

    /** Takes a message on, and returns its bytes. */
    long add(Attempt attempt) {
        attempts.add(attempt);
        open++;
        long added = attempt.bytes();
        bytes += added;
        return added;
    }

    /** How many of its messages are waiting or in flight. */
    int open() {
        return open;
    }

    boolean finished() {
        return open == 0;
    }

    boolean hasNews() {
        return open < attempts.size();
    }

    boolean hasMoves() {
        return !moves.isEmpty() || !postponed.isEmpty();
    }

    void sent(Attempt attempt) {
        open--;
        sent.add(attempt.item);
    }

    void postpone(Attempt attempt) {
        if (claim.lane() == Claim.Lane.NONE) {
            open--;
            postponed.add(attempt.item);
        } else {
            move(new Settlement.Postponed(List.of(attempt.item)));
        }
    }

    void move(Settlement.Move move) {
        open -= move.items().size();
        moves.add(move);
    }

    /** Gives a message in flight a lease of its own. */
    Lease park(Attempt attempt) {
        var own = new Lease(claim.parked(attempt.item), receivedAt, expiresAt);
        own.stored = false;
        bytes -= own.add(attempt);
        attempt.lease = own;
        move(new Settlement.Kept(own.claim));
        parked.add(own);
        return own;
    }

    /** Hands over the news, and forgets those messages, so that one slow message does not pin the rest in memory. */
    Report report(QueueRunner runner, long now) {
        if (!postponed.isEmpty()) {
            moves.add(new Settlement.Postponed(postponed));
        }
        var settlement = new Settlement(claim, sent, moves);
        attempts = finished()
                ? List.of()
                : attempts.stream()
                        .filter(a -> a.state != Attempt.State.ENDED && a.lease == this)
                        .toList();
        long kept = attempts.stream().mapToLong(Attempt::bytes).sum();
        var report = new Report(runner, this, settlement, parked, bytes - kept, finished());
        claim = claim.narrowedTo(attempts.stream().map(attempt -> attempt.item).toList());
        bytes = kept;
        sent = new ArrayList<>();
        postponed = new ArrayList<>();
        moves = new ArrayList<>();
        parked = new ArrayList<>();
        settledAt = now;
        return report;
    }
}
