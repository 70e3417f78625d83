package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a relay holds for one queue. It keeps the order of keys: a key's first message is ready to start,
 * and the rest follow it one by one. It also parks the keys that would hold up their key partition.
 */
final class Leases {
    /** A key that is still in flight this long after its claim is parked. So is a hot key that lags this much. */
    private static final Duration PARK_AFTER = Duration.ofMillis(150);
    /** A key is hot if it has at least this many messages in a claim, and a quarter of them all. */
    private static final int HOT_KEY_MESSAGES = 8;
    /** Messages not started after this long go back, if there are more than the queue can start soon. */
    private static final long SURPLUS_AFTER = Duration.ofSeconds(1).toNanos();
    /** How long a delivered message may wait for the rest of its claim before it is recorded. */
    private static final long SETTLE_WITHIN = Duration.ofMillis(200).toNanos();

    private static final Comparator<Attempt> BY_PRIORITY = Comparator.<Attempt>comparingInt(
                    attempt -> attempt.message().priority())
            .reversed();

    private final MemoryBudget.Share memory;
    private final Set<Lease> leases = new LinkedHashSet<>();
    private final ArrayDeque<Attempt> ready = new ArrayDeque<>();

    Leases(MemoryBudget.Share memory) {
        this.memory = memory;
    }

    /** How many messages wait for nothing but a worker. */
    int ready() {
        return ready.size();
    }

    boolean isEmpty() {
        return leases.isEmpty();
    }

    boolean hasPoisonCandidates() {
        return leases.stream().anyMatch(lease -> lease.claim().poisonCandidate());
    }

    void add(Claim claim, long now, long expiresAt) {
        var lease = new Lease(claim, now, expiresAt);
        var lastOfKey = new HashMap<String, Attempt>();
        var firsts = new ArrayList<Attempt>(claim.items().size());
        long largest = 0;
        for (Claim.Item item : claim.items()) {
            var attempt = new Attempt(lease, item);
            lease.add(attempt);
            largest = Math.max(largest, attempt.bytes);
            String key = item.message().key();
            Attempt before = key == null ? null : lastOfKey.put(key, attempt);
            if (before == null) {
                firsts.add(attempt);
            } else {
                before.follower = attempt;
            }
        }
        leases.add(lease);
        if (!memory.admit(lease.bytes(), largest, now)) {
            handBack(lease);
            return;
        }
        if (claim.lane() == Claim.Lane.PARTITION
                && claim.dueAt().plus(PARK_AFTER).isBefore(claim.claimedAt())) {
            parkHotKeys(firsts, claim.items().size());
        }
        makeReady(firsts);
    }

    // Once a key has a lane of its own, the store moves its later messages there, and the other keys can pass them.
    private void parkHotKeys(List<Attempt> firsts, int total) {
        for (Iterator<Attempt> each = firsts.iterator(); each.hasNext(); ) {
            Attempt first = each.next();
            int count = 0;
            for (Attempt next = first; next != null; next = next.follower) {
                count++;
            }
            if (count >= HOT_KEY_MESSAGES && 4 * count >= total) {
                each.remove();
                moveToKeyLane(first, first.lease);
            }
        }
    }

    private void makeReady(List<Attempt> attempts) {
        Attempt last = ready.peekLast();
        ready.addAll(attempts);
        if (last != null && !attempts.isEmpty() && BY_PRIORITY.compare(last, attempts.get(0)) > 0) {
            List<Attempt> sorted = ready.stream().sorted(BY_PRIORITY).toList();
            ready.clear();
            ready.addAll(sorted);
        }
    }

    /** Takes the next message to start. One whose lease has run out is never started, as another relay may have it. */
    @Nullable
    Attempt next(long now) {
        Attempt next = ready.peekFirst();
        if (next != null && now - next.lease.expiresAt > 0) {
            handBack(lease -> now - lease.expiresAt > 0);
        }
        return ready.pollFirst();
    }

    /** Takes the ready messages that match. */
    List<Attempt> takeReady(Predicate<Attempt> which) {
        var taken = new ArrayList<Attempt>();
        ready.removeIf(attempt -> which.test(attempt) && taken.add(attempt));
        return taken;
    }

    void delivered(Attempt attempt) {
        attempt.lease.delivered(attempt);
        if (attempt.follower != null) {
            ready.addFirst(attempt.follower);
            attempt.follower = null;
        }
    }

    /** Sends the later messages of this one's key back to the store, to wait behind it in the key's lane. */
    void holdFollowers(Attempt attempt, Lease lease) {
        Attempt follower = attempt.follower;
        attempt.follower = null;
        if (follower != null) {
            moveToKeyLane(follower, lease);
        }
    }

    private static void moveToKeyLane(Attempt first, Lease lease) {
        var items = new ArrayList<Claim.Item>();
        for (Attempt next = first; next != null; next = next.follower) {
            next.state = Attempt.State.ENDED;
            items.add(next.item);
        }
        lease.move(new Settlement.Behind(items));
    }

    /** Gives up all the messages of these leases that have not started. */
    void handBack(Predicate<Lease> which) {
        List<Lease> chosen = leases.stream().filter(which).toList();
        if (!chosen.isEmpty()) {
            chosen.forEach(this::handBack);
            ready.removeIf(attempt -> attempt.state == Attempt.State.ENDED);
        }
    }

    // Another relay may claim what goes back at once. So the keys that are still in flight are parked first, with
    // their followers, or that relay could start a key's next message too early.
    private void handBack(Lease lease) {
        var unstarted = new ArrayList<Claim.Item>();
        for (Attempt attempt : lease.attempts()) {
            if (attempt.state == Attempt.State.WAITING) {
                attempt.state = Attempt.State.ENDED;
                unstarted.add(attempt.item);
            } else if (attempt.state == Attempt.State.IN_FLIGHT
                    && attempt.lease == lease
                    && (lease.claim().lane() == Claim.Lane.PARTITION || attempt.follower != null)) {
                leases.add(lease.park(attempt));
                holdFollowers(attempt, lease);
            }
        }
        if (!unstarted.isEmpty()) {
            lease.move(new Settlement.Returned(unstarted));
        }
    }

    /** Keeps a queue that has turned slow from sitting on messages that other relays could deliver. */
    void handBackSurplus(int target, long now) {
        if (ready.size() > 2 * target) {
            handBack(lease -> now - lease.receivedAt > SURPLUS_AFTER);
        }
    }

    /** Frees each key partition that waits only for slow keys, by parking those. */
    void parkSlowKeys(long now) {
        Predicate<Lease> slow = lease -> lease.claim().lane() == Claim.Lane.PARTITION
                && !lease.finished()
                && now - lease.receivedAt > PARK_AFTER.toNanos();
        if (leases.stream().anyMatch(slow)) {
            Set<Lease> stillStarting =
                    ready.stream().map(attempt -> attempt.lease).collect(Collectors.toSet());
            handBack(slow.and(lease -> !stillStarting.contains(lease)));
        }
    }

    boolean hasReports(long now) {
        return leases.stream().anyMatch(lease -> isDueToSettle(lease, now));
    }

    /** Takes the outcomes that should be recorded now. */
    List<Lease.Report> takeReports(long now) {
        return leases.stream()
                .filter(lease -> isDueToSettle(lease, now))
                .map(lease -> lease.report(now))
                .toList();
    }

    private static boolean isDueToSettle(Lease lease, long now) {
        return lease.stored && lease.hasOutcomes() && (lease.isUrgent() || now - lease.settledAt > SETTLE_WITHIN);
    }

    void recorded(Lease.Report report) {
        memory.release(report.bytes());
        report.parked().forEach(lease -> lease.stored = true);
        if (report.last()) {
            leases.remove(report.lease());
        }
    }

    List<Lease> expiringBefore(long time) {
        return leases.stream()
                .filter(lease -> lease.stored && !lease.lost && !lease.finished() && lease.expiresAt - time < 0)
                .toList();
    }
}
