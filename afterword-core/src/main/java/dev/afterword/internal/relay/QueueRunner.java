package dev.afterword.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.WorkerRamp;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts threads around one queue's {@link QueueState}. It feeds it events under a lock, and afterwards carries out what
 * it decided: starts workers, sets the timer and tells the listeners. No user's code runs while the lock is held.
 */
final class QueueRunner implements QueueState.Actions {
    private final String queue;
    private final OpenRoute route;
    private final Context context;
    private final QueueState state;
    private final WorkerPool workers;
    private final WorkerRamp ramp;

    /** What the current event has left to do once the lock is released. */
    private ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    /** How many events are still doing that. */
    private int finishing;

    private @Nullable Long tickAt;
    private boolean holding;
    private boolean stopped;

    QueueRunner(String queue, OpenRoute route, Context context) {
        this.queue = queue;
        this.route = route;
        this.context = context;
        state = new QueueState(
                queue, route, context.settings().lease(), context.memory(), context.jitter(), this, context.now());
        workers = new WorkerPool(route.capacity().threads());
        ramp = new WorkerRamp(context.executor(), this::work);
    }

    /** An event that has an answer. */
    interface Question<T> {
        T ask(QueueState state, long now);
    }

    String queue() {
        return queue;
    }

    OpenRoute route() {
        return route;
    }

    synchronized @Nullable String breakerError() {
        return state.breakerError();
    }

    /** Applies an event to the state, and carries out what follows from it. */
    void tell(ObjLongConsumer<QueueState> event) {
        var unused = ask((same, now) -> {
            event.accept(same, now);
            return true;
        });
    }

    <T> T ask(Question<T> event) {
        return apply(event, null);
    }

    /** {@code sender} is the worker whose message has just ended, if that is the event. */
    private <T> T apply(Question<T> event, WorkerPool.@Nullable Worker sender) {
        T answer;
        ArrayDeque<Runnable> work;
        synchronized (this) {
            long now = context.now();
            answer = event.ask(state, now);
            followUp(sender, now);
            if (deferred.isEmpty()) {
                return answer;
            }
            work = deferred;
            deferred = new ArrayDeque<>(2);
            finishing++;
        }
        try {
            work.forEach(Runnable::run);
        } finally {
            finished();
        }
        return answer;
    }

    private synchronized void finished() {
        finishing--;
        if (stopped) {
            notifyAll();
        }
    }

    private void followUp(WorkerPool.@Nullable Worker sender, long now) {
        if (holding != state.holdsMessages()) {
            holding = !holding;
            var unused =
                    holding ? context.holding().add(this) : context.holding().remove(this);
        }
        long untilStart = state.untilStart(now);
        if (untilStart <= 0 && (sender == null || !sender.isCaller()) && workers.needsAnother(now)) {
            if (sender != null && route.capacity().threads() == Capacity.NEVER_BLOCKS) {
                deferred.addLast(this::work);
            } else if (!ramp.isStarting()) {
                deferred.addFirst(ramp::startAnother);
            }
        }
        long untilTick = untilStart > 0 ? Math.min(untilStart, state.untilTick(now)) : state.untilTick(now);
        if (holding && (tickAt == null || tickAt - now > untilTick)) {
            Long at = now + untilTick;
            tickAt = at;
            context.timer().schedule(() -> tick(at), untilTick);
        }
        if (stopped) {
            notifyAll();
        }
    }

    private void tick(Long scheduledFor) {
        tell((same, now) -> {
            // Otherwise an earlier tick has taken this one's place.
            if (scheduledFor.equals(tickAt)) {
                tickAt = null;
                state.tick(now);
                // Only after the timeout is noted, or what an interrupted sender throws could pass for the outcome.
                workers.dismissSendsBegunBy(now - route.capacity().timeout().toNanos());
            }
        });
    }

    /** A worker's life: it sends messages for as long as it is given any. */
    @SuppressWarnings("try") // the scope is there only to be closed
    private void work() {
        var worker = new WorkerPool.Worker();
        Question<List<Attempt>> take = (same, now) -> take(worker, now);
        for (List<Attempt> attempts = ask(take); !attempts.isEmpty(); attempts = ask(take)) {
            var batch = new Delivery[attempts.size()];
            for (int i = 0; i < batch.length; i++) {
                batch[i] = new Sending(attempts.get(i), worker);
            }
            // A sender that takes batches enters each message's context itself.
            try (Propagator.Scope unused = route.capacity().batchSize() == 1 ? batch[0].enterContext() : null) {
                route.sender().send(List.of(batch));
            } catch (Throwable thrown) {
                Outcome outcome = Handlers.outcomeOf(thrown, batch[0].message());
                Stream.of(batch).forEach(delivery -> delivery.complete(outcome));
            }
        }
    }

    private List<Attempt> take(WorkerPool.Worker worker, long now) {
        if (worker.hasSent()) {
            // An interrupt that was meant for the last send must not fail the next, or reach the executor.
            Thread.interrupted();
        }
        List<Attempt> attempts = workers.admit(worker, now) ? state.start(now) : List.of();
        if (attempts.isEmpty()) {
            workers.leave(worker);
        }
        return attempts;
    }

    /** An attempt as its sender sees it. */
    private final class Sending implements Delivery {
        private final Attempt attempt;
        private final WorkerPool.Worker worker;

        Sending(Attempt attempt, WorkerPool.Worker worker) {
            this.attempt = attempt;
            this.worker = worker;
        }

        @Override
        public Message<byte[]> message() {
            return attempt.message();
        }

        @Override
        public void complete(Outcome outcome) {
            requireNonNull(outcome, "The outcome is null");
            var unused = apply(
                    (same, now) -> {
                        state.ended(attempt, outcome, now);
                        return true;
                    },
                    worker);
        }

        @Override
        public void onAbandoned(Runnable action) {
            synchronized (QueueRunner.this) {
                if (!attempt.abandoned) {
                    attempt.cancel = action;
                    return;
                }
            }
            action.run();
        }

        @Override
        public Propagator.Scope enterContext() {
            return context.events().aroundSend(message());
        }
    }

    // Stopping.

    void stop() {
        tell((same, now) -> {
            stopped = true;
            state.stop();
        });
    }

    void abandonAll() {
        tell((same, now) -> {
            state.abandonAll();
            workers.dismissSendsBegunBy(now);
        });
    }

    /** Whether all its outcomes are recorded, and the listeners have been told of them. */
    synchronized boolean isSettled() {
        return !holding && finishing == 0;
    }

    /** After {@link #stop}, waits until no attempt is in flight. */
    void awaitAttempts(long deadline) {
        waitUntil(() -> state.inFlight() == 0, deadline);
    }

    void awaitSettled(long deadline) {
        waitUntil(this::isSettled, deadline);
    }

    private synchronized void waitUntil(BooleanSupplier condition, long deadline) {
        try {
            while (!condition.getAsBoolean() && deadline - context.now() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - context.now());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    // The state's actions, which it calls under the lock.

    @Override
    public void claimSoon() {
        context.wakeClaimer().run();
    }

    @Override
    public void settleSoon() {
        context.wakeSettler().run();
    }

    @Override
    public void attemptEnded(Attempt attempt, Outcome outcome, long took) {
        context.events().count(outcome);
        if (context.events().hasListeners()) {
            deferred.add(() -> context.events().attempted(attempt.message(), outcome, Duration.ofNanos(took)));
        }
    }

    @Override
    public void attemptSpent(Settlement.Failed failure) {
        deferred.add(() -> context.events().failed(failure));
    }

    @Override
    public void cancel(Attempt abandoned) {
        Runnable cancel = abandoned.cancel;
        if (cancel != null) {
            deferred.add(() -> Events.quietly(cancel::run));
        }
    }

    @Override
    public void breakerChanged(@Nullable String error) {
        deferred.add(() -> context.events().breakerChanged(queue, error));
    }

    @Override
    public void leaseLost() {
        deferred.add(() -> Events.LOG.warn("Lost the lease on messages of {}; they may be delivered twice", queue));
    }
}
