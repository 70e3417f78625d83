package dev.afterword.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.destination.Capacity;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one queue: takes claims from the poller, gives messages to workers, and turns their outcomes into news for
 * the settler. Its lock guards all of the queue's state, and no one else's code is called while it is held.
 */
final class QueueRunner {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

    private final String queue;
    private final OpenRoute route;
    private final Context context;
    private final Buffer buffer;
    private final Verdicts verdicts;
    private final Gate gate;
    private final Crew crew;
    private final Flights flights = new Flights();

    /** Attempts that have ended, and of which the listeners have not been told yet. */
    private final AtomicInteger untold = new AtomicInteger();

    /** When the store may next have a message for it, if it has one in sight. */
    private long dueAt;

    private boolean dueInSight;
    private boolean signalWhenHungry;
    private boolean alarmSet;

    QueueRunner(String queue, OpenRoute route, Context context) {
        this.queue = queue;
        this.route = route;
        this.context = context;
        buffer = new Buffer(this, context.holdings());
        verdicts = new Verdicts(buffer, route.options());
        gate = new Gate(queue, route);
        crew = new Crew(route.capacity().threads());
    }

    String queue() {
        return queue;
    }

    OpenRoute route() {
        return route;
    }

    synchronized @Nullable String breakerError() {
        return gate.breaker.error();
    }

    synchronized boolean hasFlights() {
        return flights.size() > 0;
    }

    synchronized boolean isIdle() {
        return buffer.isEmpty() && untold.get() == 0;
    }

    // The poller's side.

    synchronized ClaimRequest.Want want(long now) {
        return new ClaimRequest.Want(queue, room(now), context.holdings().allowance(buffer.bytes()), route.options());
    }

    /** Nanoseconds until a claim for this queue is worth making; if that depends on its progress, it will signal. */
    synchronized long untilHungry(long now) {
        if (!dueInSight || gate.shut()) {
            return Gate.NEVER;
        }
        if (room(now) > 0) {
            return dueAt - now;
        }
        signalWhenHungry = true;
        return gate.breaker.isOpen() && !gate.breaker.probeDue(now) ? gate.breaker.untilProbe(now) : Gate.NEVER;
    }

    // Claims are few and large: ask when half is gone, or when there is nothing left to start.
    private int room(long now) {
        int target = gate.target(flights.size(), now);
        int room = target - flights.size() - buffer.startable();
        boolean worthIt = room > 0 && (2 * room >= target || buffer.startable() == 0);
        return worthIt && context.holdings().allowance(buffer.bytes()) > 0 ? room : 0;
    }

    void accept(List<Claim> claims, ClaimResult result, long askedAt) {
        List<Settlement.Failed> expired = List.of();
        synchronized (this) {
            long now = System.nanoTime();
            Duration nextDue = result.nextDue().get(queue);
            dueInSight = nextDue != null;
            dueAt = nextDue == null ? now : now + nextDue.toNanos();
            gate.paused = result.paused().contains(queue);
            claims.forEach(claim ->
                    buffer.add(claim, now, askedAt + context.settings().lease().toNanos()));
            if (gate.breaker.outlasted(now) && !gate.shut()) {
                expired = verdicts.expire(gate.breaker);
            }
            if (buffer.isEmpty()) {
                return;
            }
            if (gate.shut() || (gate.breaker.isOpen() && !gate.breaker.probeDue(now))) {
                handBackAll();
            }
        }
        expired.forEach(context.events()::failed);
        dispatch();
    }

    synchronized @Nullable String pauseReason() {
        return gate.pauseReason;
    }

    synchronized void pauseRecorded() {
        gate.paused = true;
        gate.pauseReason = null;
    }

    /** Books starts under the rate limit, if the queue has run out. The bookkeeper says how long until the first. */
    void book(Function<Permits.Booking, Duration> bookkeeper) {
        Permits permits = gate.permits;
        Permits.Booking booking;
        synchronized (this) {
            if (permits == null || buffer.startable() == 0 || !gate.needsPermits(flights.size(), System.nanoTime())) {
                return;
            }
            booking = permits.booking(buffer.startable());
        }
        Duration wait = bookkeeper.apply(booking);
        synchronized (this) {
            permits.booked(System.nanoTime() + wait.toNanos(), booking.count());
        }
        dispatch();
    }

    // The workers' side.

    /** The worker's next batch; if it is empty, the worker ends. */
    List<Attempt> take(Worker worker) {
        List<Attempt> batch;
        boolean callAnother;
        synchronized (this) {
            long now = System.nanoTime();
            crew.seen(worker, now);
            batch = worker.dismissed || worker.turnIsOver(now) ? List.of() : start(worker, now);
            worker.batch = batch;
            if (batch.isEmpty()) {
                crew.left(worker);
            }
            callAnother = needsWorker(now);
        }
        if (callAnother) {
            submitWorker();
        }
        return batch;
    }

    private List<Attempt> start(Worker worker, long now) {
        int most = Math.min(route.capacity().batchSize(), buffer.startable());
        var batch = new ArrayList<Attempt>(most);
        while (batch.size() < most && gate.untilStart(flights.size(), now) <= 0) {
            Attempt attempt = buffer.next(now);
            if (attempt == null) {
                break;
            }
            attempt.worker = worker;
            gate.started(attempt);
            flights.start(attempt, now);
            batch.add(attempt);
        }
        return batch;
    }

    private void dispatch() {
        synchronized (this) {
            if (!needsWorker(System.nanoTime())) {
                return;
            }
        }
        submitWorker();
    }

    private boolean needsWorker(long now) {
        if (buffer.startable() == 0) {
            return false;
        }
        long wait = gate.untilStart(flights.size(), now);
        if (wait <= 0) {
            return crew.call(now);
        }
        if (wait != Gate.NEVER && !alarmSet) {
            alarmSet = true;
            var unused = context.timer().schedule(this::alarm, wait, TimeUnit.NANOSECONDS);
        } else if (gate.needsPermits(flights.size(), now)) {
            context.poller().raise();
        }
        return false;
    }

    private void alarm() {
        synchronized (this) {
            alarmSet = false;
        }
        dispatch();
    }

    private void submitWorker() {
        try {
            context.executor().execute(new Worker(this));
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.debug("The executor took no task for {}; the next tick asks again", queue, e);
            synchronized (this) {
                crew.callFailed();
            }
        }
    }

    synchronized boolean keepUntilAbandoned(Attempt attempt, Runnable cancel) {
        attempt.cancel = cancel;
        return !attempt.abandoned;
    }

    void complete(Attempt attempt, Outcome outcome) {
        end(attempt, outcome, false);
    }

    private void end(Attempt attempt, Outcome outcome, boolean timedOut) {
        long now = System.nanoTime();
        Settlement.Failed failure;
        boolean breakerChanged;
        String breakerError;
        boolean callWorker;
        synchronized (this) {
            if (attempt.state != Attempt.State.FLYING) {
                return;
            }
            flights.end(attempt);
            boolean wasOpen = gate.breaker.isOpen();
            failure = verdicts.apply(attempt, outcome);
            untold.incrementAndGet();
            gate.ended(attempt, outcome, timedOut, now);
            breakerError = gate.breaker.error();
            breakerChanged = wasOpen != gate.breaker.isOpen();
            attempt.abandoned = timedOut;
            if (outcome instanceof Outcome.Unreachable || outcome instanceof Outcome.Gone) {
                handBackAll();
            }
            signal(attempt, now);
            // A worker that completes its own message is about to come back for the next.
            Worker worker = requireNonNull(attempt.worker);
            callWorker = !(worker.thread == Thread.currentThread() && worker.isSending(attempt)) && needsWorker(now);
        }
        boolean sendHere = callWorker && !timedOut && route.capacity().threads() == Capacity.NEVER_BLOCKS;
        if (callWorker && !sendHere) {
            submitWorker();
        }
        if (timedOut) {
            cancel(attempt);
        }
        try {
            context.events().attempted(attempt.message(), outcome, now - attempt.startedAt, failure);
        } finally {
            untold.decrementAndGet();
        }
        if (breakerChanged) {
            context.events().breakerChanged(queue, breakerError);
            context.heartbeat().raise();
        }
        if (sendHere) {
            new Worker(this).run();
        }
    }

    private void signal(Attempt attempt, long now) {
        if (attempt.lease.finished() || attempt.lease.hasMoves()) {
            context.settler().raise();
        }
        if (gate.pauseReason != null || attempt.probe) {
            context.poller().raise();
        }
        signalIfHungry(now);
    }

    private void signalIfHungry(long now) {
        if (signalWhenHungry && room(now) > 0) {
            signalWhenHungry = false;
            context.poller().raise();
        }
    }

    // The timer's side.

    void tick() {
        long now = System.nanoTime();
        Duration timeout = route.capacity().timeout();
        List<Attempt> overdue;
        synchronized (this) {
            overdue = flights.startedBy(now - timeout.toNanos());
            buffer.tidy(now, gate.target(flights.size(), now));
        }
        for (Attempt attempt : overdue) {
            end(attempt, Outcome.retry("No outcome within the timeout of " + Durations.format(timeout)), true);
        }
        // Only now, or what an interrupted sender throws could pass for the outcome.
        synchronized (this) {
            crew.dismissSendsBegunBy(now - timeout.toNanos());
        }
        dispatch();
    }

    /** Starts nothing more, and hands back what it has not started. */
    synchronized void stop() {
        gate.stopped = true;
        handBackAll();
    }

    /** Gives up the attempts in flight, spending nothing. */
    void abandonAll() {
        List<Attempt> flying;
        synchronized (this) {
            buffer.handBack(lease -> true);
            flying = flights.startedBy(System.nanoTime());
            for (Attempt attempt : flying) {
                flights.end(attempt);
                attempt.lease.move(new Settlement.Returned(List.of(attempt.item)));
                attempt.abandoned = true;
            }
            crew.dismissSendsBegunBy(System.nanoTime());
        }
        context.settler().raise();
        flying.forEach(QueueRunner::cancel);
    }

    private static void cancel(Attempt attempt) {
        Runnable cancel = attempt.cancel;
        if (cancel != null) {
            Events.quietly(cancel::run);
        }
    }

    private void handBackAll() {
        if (buffer.hasUnstarted(flights.size())) {
            buffer.handBack(lease -> true);
        }
        context.settler().raise();
    }

    // The settler's side.

    synchronized void report(long now, List<Lease.Report> reports) {
        buffer.report(now, reports);
    }

    synchronized void recorded(Lease.Report report, boolean lost) {
        buffer.recorded(report);
        if (lost) {
            lose(report.lease());
        }
        signalIfHungry(System.nanoTime());
    }

    synchronized List<Lease> expiringBefore(long time) {
        return buffer.expiringBefore(time);
    }

    synchronized void renewed(Lease lease, long until, boolean lost) {
        if (lost) {
            lose(lease);
        } else {
            lease.expiresAt = until;
        }
    }

    // What it still reports is fenced out by the store.
    private void lose(Lease lease) {
        if (!lease.lost) {
            LOG.warn("Lost the lease on messages of {}; they may be delivered twice", queue);
            lease.lost = true;
            buffer.handBack(lease::equals);
        }
    }
}
