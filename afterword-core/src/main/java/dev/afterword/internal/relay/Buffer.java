package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The leased messages of one queue: which may start, and which wait for their key. Guarded by the runner's lock. */
final class Buffer {
    /** A slot whose messages are all under way is freed after this long, by parking their keys. */
    private static final long LINGER = Duration.ofMillis(150).toNanos();
    /** Messages not started after this long go back, if there are more than the queue can start soon. */
    private static final long STALE = Duration.ofSeconds(1).toNanos();
    /** How long a sent message may wait for the rest of its claim before it is recorded. */
    private static final long SETTLE_WITHIN = Duration.ofMillis(200).toNanos();

    private final QueueRunner runner;
    private final Holdings holdings;
    private final Set<Lease> leases = new LinkedHashSet<>();
    private final ArrayDeque<Attempt> startable = new ArrayDeque<>();
    private long bytes;

    Buffer(QueueRunner runner, Holdings holdings) {
        this.runner = runner;
        this.holdings = holdings;
    }

    int startable() {
        return startable.size();
    }

    boolean hasUnstarted(int flying) {
        return leases.stream().mapToInt(Lease::open).sum() > flying;
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return leases.isEmpty();
    }

    void add(Claim claim, long now, long expiresAt) {
        var lease = new Lease(claim, now, expiresAt);
        var lastOfKey = new HashMap<String, Attempt>();
        var firsts = new ArrayList<Attempt>(claim.items().size());
        long added = 0;
        for (Claim.Item item : claim.items()) {
            var attempt = new Attempt(runner, lease, item);
            added += lease.add(attempt);
            String key = item.message().key();
            Attempt before = key == null ? null : lastOfKey.put(key, attempt);
            if (before == null) {
                firsts.add(attempt);
            } else {
                before.follower = attempt;
            }
        }
        Attempt last = startable.peekLast();
        startable.addAll(firsts);
        if (last != null && last.message().priority() < firsts.get(0).message().priority()) {
            var byPriority = new ArrayList<>(startable);
            byPriority.sort(Comparator.comparingInt((Attempt a) -> a.message().priority())
                    .reversed());
            startable.clear();
            startable.addAll(byPriority);
        }
        charge(added);
        track(lease);
    }

    /** The next message to start. One whose lease has run out is never started: another relay may have it. */
    @Nullable
    Attempt next(long now) {
        Attempt next = startable.peekFirst();
        if (next != null && now - next.lease.expiresAt > 0) {
            handBack(lease -> now - lease.expiresAt > 0);
        }
        return startable.pollFirst();
    }

    /** Takes out the messages that may start and that match. */
    List<Attempt> remove(Predicate<Attempt> which) {
        var removed = new ArrayList<Attempt>();
        startable.removeIf(attempt -> which.test(attempt) && removed.add(attempt));
        return removed;
    }

    void sent(Attempt attempt) {
        attempt.lease.sent(attempt);
        if (attempt.follower != null) {
            startable.addFirst(attempt.follower);
            attempt.follower = null;
        }
    }

    /** Sends the later messages of this one's key to wait behind it in the store. */
    void holdFollowers(Attempt attempt, Lease lease) {
        var behind = new ArrayList<Claim.Item>();
        for (Attempt next = attempt.follower; next != null; next = next.follower) {
            next.state = Attempt.State.ENDED;
            behind.add(next.item);
        }
        attempt.follower = null;
        if (!behind.isEmpty()) {
            lease.move(new Settlement.Behind(behind));
        }
    }

    /** Gives up all that these leases have not started. */
    void handBack(Predicate<Lease> which) {
        List<Lease> chosen = leases.stream().filter(which).toList();
        if (!chosen.isEmpty()) {
            chosen.forEach(this::dissolve);
            startable.removeIf(attempt -> attempt.state == Attempt.State.ENDED);
        }
    }

    // What goes back to a lane may be claimed at once, so keys in flight are parked first, with their followers.
    private void dissolve(Lease lease) {
        Claim.Lane lane = lease.claim().lane();
        var unstarted = new ArrayList<Claim.Item>();
        for (Attempt attempt : lease.attempts()) {
            if (attempt.state == Attempt.State.WAITING) {
                attempt.state = Attempt.State.ENDED;
                unstarted.add(attempt.item);
            } else if (attempt.state == Attempt.State.FLYING
                    && attempt.lease == lease
                    && (lane == Claim.Lane.PARTITION || attempt.follower != null)) {
                track(lease.park(attempt));
                holdFollowers(attempt, lease);
            }
        }
        if (!unstarted.isEmpty()) {
            lease.move(new Settlement.Returned(unstarted));
        }
    }

    /** Keeps slow keys from holding up their slots, and a slow queue from sitting on what others could send. */
    void tidy(long now, int target) {
        if (startable.size() > 2 * target) {
            handBack(lease -> now - lease.receivedAt > STALE);
        }
        Predicate<Lease> lingers = lease ->
                lease.claim().lane() == Claim.Lane.PARTITION && !lease.finished() && now - lease.receivedAt > LINGER;
        if (leases.stream().anyMatch(lingers)) {
            Set<Lease> stillStarting =
                    startable.stream().map(attempt -> attempt.lease).collect(Collectors.toSet());
            handBack(lingers.and(lease -> !stillStarting.contains(lease)));
        }
    }

    /** Collects what should be recorded now. */
    void report(long now, List<Lease.Report> reports) {
        for (Lease lease : leases) {
            if (lease.stored
                    && lease.hasNews()
                    && (lease.finished() || lease.hasMoves() || now - lease.settledAt > SETTLE_WITHIN)) {
                reports.add(lease.report(runner, now));
            }
        }
    }

    void recorded(Lease.Report report) {
        charge(-report.bytes());
        report.parked().forEach(lease -> lease.stored = true);
        if (report.last()) {
            leases.remove(report.lease());
            holdings.addSuspects(report.lease().claim().poisonCandidate() ? -1 : 0);
            if (leases.isEmpty()) {
                holdings.busy().remove(runner);
            }
        }
    }

    List<Lease> expiringBefore(long time) {
        return leases.stream()
                .filter(lease -> lease.stored && !lease.lost && !lease.finished() && lease.expiresAt - time < 0)
                .toList();
    }

    private void track(Lease lease) {
        leases.add(lease);
        holdings.addSuspects(lease.claim().poisonCandidate() ? 1 : 0);
        holdings.busy().add(runner);
    }

    private void charge(long change) {
        bytes += change;
        holdings.addBytes(change);
    }
}
