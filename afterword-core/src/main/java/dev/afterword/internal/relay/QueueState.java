package dev.afterword.internal.relay;

import dev.afterword.Outcome;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.ReservedHeaders;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one queue in one relay. It decides what to claim, start, park, hand back, settle and renew.
 *
 * <p>Each method is an event, and is given the time. It answers through its result and through {@link Actions}. It has
 * no thread, lock, clock or I/O, so the same events always lead to the same decisions. {@link QueueRunner} drives it.
 */
final class QueueState {
    private static final long STARTING = Duration.ofMillis(250).toNanos();

    private static final long TICK = Duration.ofMillis(25).toNanos();
    /** When nothing has happened for this long, all that ticks could park or settle has been. */
    private static final long QUIET_AFTER = Duration.ofSeconds(2).toNanos();

    private final String queue;
    private final OpenRoute route;
    private final long leaseTime;
    private final Actions actions;
    private final MemoryBudget.Share memory;
    private final Leases leases;
    private final OutcomeHandler outcomes;
    private final Breaker breaker;
    private final FlowControl flow;
    /** The attempts in flight, oldest first. Those that end out of turn stay here until the next tick. */
    private final ArrayDeque<Attempt> started = new ArrayDeque<>();

    /** When the store will next have a message for this queue, if it has one in sight. */
    private @Nullable Long dueAt;

    private long lastActiveAt;
    private long lastProgressAt;
    private boolean waitsForRoom;

    /** What the state machine asks of the world. No implementation may block or call back into it. */
    interface Actions {
        void claimSoon();

        void settleSoon();

        void attemptEnded(Attempt attempt, Outcome outcome, long took);

        void attemptSpent(Settlement.Failed failure);

        void cancel(Attempt abandoned);

        /** The error is null if the breaker has closed. */
        void breakerChanged(@Nullable String error);

        void leaseLost();
    }

    /** What the queue has to tell the other relays, or to ask of them. */
    record Unshared(
            @Nullable String pause, boolean outageEnded, boolean outageBegan, RateLimiter.@Nullable Booking booking) {}

    QueueState(
            String queue,
            OpenRoute route,
            Duration lease,
            MemoryBudget budget,
            RandomGenerator jitter,
            Actions actions,
            long now) {
        this.queue = queue;
        this.route = route;
        this.actions = actions;
        leaseTime = lease.toNanos();
        memory = budget.new Share();
        leases = new Leases(memory);
        outcomes = new OutcomeHandler(leases, route.options(), jitter, actions::attemptSpent);
        breaker = new Breaker(route.options().retry());
        flow = new FlowControl(queue, route.options(), route.capacity().concurrency(), breaker, now);
        lastActiveAt = now;
    }

    boolean holdsMessages() {
        return !leases.isEmpty();
    }

    boolean holdsPoisonCandidates() {
        return leases.hasPoisonCandidates();
    }

    int inFlight() {
        return flow.inFlight();
    }

    @Nullable
    String breakerError() {
        return breaker.error();
    }

    /** For how long it has had nothing to do and nothing worth remembering, or zero. */
    long idleFor(long now) {
        return holdsMessages() || breaker.isOpen() || flow.unrecordedPause() != null ? 0 : now - lastActiveAt;
    }

    // Claiming.

    ClaimRequest.Want want(long now) {
        return new ClaimRequest.Want(queue, room(now), memory.claimable(now), route.options());
    }

    // Claims are few and large. A queue asks when half of its target is gone, or when it has nothing left to start.
    private int room(long now) {
        int target = flow.target(now);
        int room = target - flow.inFlight() - leases.ready();
        if (room <= 0 || (2 * room < target && leases.ready() > 0)) {
            return 0;
        }
        // A store counts only payloads, so the count must bound the rest of what messages take.
        long bytes = memory.claimable(now);
        return bytes == 0 ? 0 : (int) Math.min(room, 1 + bytes / Attempt.OVERHEAD_BYTES);
    }

    /** Takes in this queue's claims. Their leases are counted from when they were asked for, to be on the safe side. */
    void claimed(List<Claim> claims, ClaimResult result, long askedAt, long now) {
        Duration nextDue = result.nextDue().get(queue);
        dueAt = nextDue == null ? null : now + nextDue.toNanos();
        flow.setPaused(result.paused().contains(queue));
        claims.forEach(claim -> leases.add(claim, now, askedAt + leaseTime));
        if (breaker.isExpiring(now) && !flow.isStoppedOrPaused()) {
            outcomes.expire(breaker);
        }
        if (flow.isStoppedOrPaused() || (breaker.isOpen() && !breaker.probeDue(now))) {
            leases.handBack(lease -> true);
        }
        if (dueAt != null || holdsMessages()) {
            lastActiveAt = now;
        }
        if (!claims.isEmpty()) {
            lastProgressAt = now;
        }
        if (leases.hasReports(now)) {
            actions.settleSoon();
        }
    }

    /** Whether it has just taken messages on, and so is probably at work and not waiting for its destination. */
    boolean isStarting(long now) {
        return now - lastProgressAt < STARTING;
    }

    /** Nanoseconds until a claim is worth making. If that depends on the queue's progress, it will ask for one then. */
    long untilClaim(long now) {
        if (dueAt == null || flow.isStoppedOrPaused()) {
            return FlowControl.NEVER;
        }
        if (room(now) > 0) {
            return dueAt - now;
        }
        waitsForRoom = true;
        return breaker.isOpen() && !breaker.probeDue(now) ? breaker.untilProbe(now) : FlowControl.NEVER;
    }

    private void askIfNeeded(long now) {
        if ((waitsForRoom && room(now) > 0) || flow.booking(leases.ready(), now) != null) {
            waitsForRoom = false;
            actions.claimSoon();
        }
    }

    // What relays share.

    Unshared takeUnshared(long now) {
        return new Unshared(
                flow.unrecordedPause(),
                breaker.takeUnrecordedEnd(),
                breaker.startUnrecorded(),
                flow.booking(leases.ready(), now));
    }

    void pauseRecorded() {
        flow.pauseRecorded();
    }

    void outageRecorded(Duration age, long now) {
        breaker.startRecorded(age, now);
    }

    void booked(Duration untilFirst, int count, long now) {
        flow.booked(now + untilFirst.toNanos(), count);
    }

    // Delivering.

    /** Nanoseconds until {@link #start} will give a message, or {@link FlowControl#NEVER}. */
    long untilStart(long now) {
        return leases.ready() == 0 ? FlowControl.NEVER : flow.untilStart(now);
    }

    /** Starts the messages for one call of the sender, if any may start now. */
    List<Attempt> start(long now) {
        int most = Math.min(route.capacity().batchSize(), leases.ready());
        var batch = new ArrayList<Attempt>(most);
        while (batch.size() < most && flow.untilStart(now) <= 0) {
            Attempt attempt = leases.next(now);
            if (attempt == null) {
                break;
            }
            String malformed = attempt.message().headers().get(ReservedHeaders.MALFORMED);
            if (malformed != null && !attempt.message().replayed()) {
                outcomes.apply(attempt, Outcome.rejected(malformed));
                actions.settleSoon();
                continue;
            }
            attempt.state = Attempt.State.IN_FLIGHT;
            attempt.startedAt = now;
            started.addLast(attempt);
            flow.started(attempt);
            batch.add(attempt);
        }
        askIfNeeded(now);
        return batch;
    }

    /** Only the first outcome of an attempt counts. */
    void ended(Attempt attempt, Outcome outcome, long now) {
        if (attempt.state != Attempt.State.IN_FLIGHT) {
            return;
        }
        lastProgressAt = now;
        boolean wasOpen = breaker.isOpen();
        actions.attemptEnded(attempt, outcome, now - attempt.startedAt);
        outcomes.apply(attempt, outcome);
        flow.ended(attempt, outcome, now);
        while (!started.isEmpty() && started.getFirst().state == Attempt.State.ENDED) {
            started.removeFirst();
        }
        boolean halted = outcome instanceof Outcome.Unreachable || outcome instanceof Outcome.Gone;
        if (halted) {
            leases.handBack(lease -> !lease.finished());
        }
        if (wasOpen != breaker.isOpen()) {
            actions.breakerChanged(breaker.error());
        }
        if (attempt.lease.isUrgent()) {
            actions.settleSoon();
        }
        if (halted || attempt.probe) {
            actions.claimSoon();
        }
        askIfNeeded(now);
    }

    /** Nanoseconds until it wants a {@link #tick}. A queue whose receiver hangs needs few, however many such there are. */
    long untilTick(long now) {
        if (now - lastProgressAt < QUIET_AFTER || started.isEmpty() || leases.ready() > 0) {
            return TICK;
        }
        long untilDeadline = route.capacity().timeout().toNanos() - (now - started.getFirst().startedAt);
        return Math.max(TICK, Math.min(untilDeadline, leaseTime / 12));
    }

    /** Lets time pass: ends attempts at their deadline, parks slow keys, hands back a surplus and asks for renewals. */
    void tick(long now) {
        Duration timeout = route.capacity().timeout();
        started.removeIf(attempt -> attempt.state == Attempt.State.ENDED);
        while (!started.isEmpty() && now - started.getFirst().startedAt >= timeout.toNanos()) {
            Attempt overdue = started.getFirst();
            abandon(overdue);
            ended(overdue, Outcome.retry("No outcome within the timeout of " + Durations.format(timeout)), now);
        }
        leases.handBackSurplus(flow.target(now), now);
        leases.parkSlowKeys(now);
        if (leases.hasReports(now) || needsRenewal(now)) {
            actions.settleSoon();
        }
        askIfNeeded(now);
    }

    /** Starts nothing more, and hands back what has not started. */
    void stop() {
        flow.stop();
        leases.handBack(lease -> true);
        actions.settleSoon();
    }

    /** Stops, and also hands back the messages in flight. That spends no attempt. */
    void abandonAll() {
        stop();
        for (Attempt attempt : started) {
            if (attempt.state == Attempt.State.IN_FLIGHT) {
                attempt.state = Attempt.State.ENDED;
                attempt.lease.move(new Settlement.Returned(List.of(attempt.item)));
                abandon(attempt);
            }
        }
        started.clear();
        flow.allAbandoned();
    }

    private void abandon(Attempt attempt) {
        attempt.abandoned = true;
        actions.cancel(attempt);
    }

    // Settling and renewing.

    List<Lease.Report> takeReports(long now) {
        return leases.takeReports(now);
    }

    void recorded(Lease.Report report, boolean lost, long now) {
        leases.recorded(report);
        if (lost) {
            lose(report.lease());
        }
        if (!report.parked().isEmpty()) {
            // Their messages may have ended while the store did not know these leases yet.
            actions.settleSoon();
        }
        askIfNeeded(now);
    }

    /** Whether a lease has used up a third of its time. */
    boolean needsRenewal(long now) {
        return !leases.expiringBefore(now + leaseTime / 3 * 2).isEmpty();
    }

    /** The leases to renew. Those that are nearly due are among them, to save a round trip. */
    List<Lease> renewable(long now) {
        return leases.expiringBefore(now + leaseTime / 6 * 5);
    }

    void renewed(Lease lease, boolean lost, long askedAt) {
        if (lost) {
            lose(lease);
        } else {
            lease.expiresAt = askedAt + leaseTime;
        }
    }

    // The store ignores whatever is still reported under a lost lease.
    private void lose(Lease lease) {
        if (!lease.lost) {
            lease.lost = true;
            leases.handBack(lease::equals);
            actions.leaseLost();
        }
    }
}
