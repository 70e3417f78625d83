package dev.afterword.internal.relay;

import dev.afterword.Outcome;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task that takes a queue's messages and sends them, for as long as there are any to start. */
final class Worker implements Runnable {
    /** It then queues up again, so that queues take turns on a small executor. */
    private static final long TURN = Duration.ofMillis(50).toNanos();

    private final QueueRunner runner;

    // Guarded by the runner's lock.
    @Nullable
    Thread thread;

    long arrivedAt;
    List<Attempt> batch = List.of();

    /** Stuck past a deadline, so it no longer counts as one of the queue's workers. */
    boolean dismissed;

    Worker(QueueRunner runner) {
        this.runner = runner;
    }

    boolean turnIsOver(long now) {
        return now - arrivedAt > TURN;
    }

    /** Whether it is still inside the call that this attempt was part of. */
    boolean isSending(Attempt attempt) {
        return !batch.isEmpty() && batch.get(0).startedAt == attempt.startedAt;
    }

    @Override
    public void run() {
        for (List<Attempt> next = runner.take(this); !next.isEmpty(); next = runner.take(this)) {
            try {
                runner.route().sender().send(Collections.unmodifiableList(next));
            } catch (Throwable thrown) {
                Outcome outcome = Handlers.outcomeOf(thrown, next.get(0).message());
                next.forEach(attempt -> attempt.complete(outcome));
            }
            // An interrupt meant for one attempt must not fail the next.
            Thread.interrupted();
        }
    }
}
