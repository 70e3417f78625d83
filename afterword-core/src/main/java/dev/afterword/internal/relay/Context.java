package dev.afterword.internal.relay;

import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * What the parts of one relay share. Time, threads and chance all come from here, so that a test can replace them.
 *
 * @param clock reads like {@link System#nanoTime}
 * @param executor runs workers
 * @param holding the runners that hold a lease, stopped ones included
 */
record Context(
        Settings settings,
        Events events,
        LongSupplier clock,
        RandomGenerator jitter,
        Executor executor,
        Timer timer,
        MemoryBudget memory,
        Set<QueueRunner> holding,
        Runnable wakeClaimer,
        Runnable wakeSettler) {

    /** Runs short tasks after a delay. It never waits for the database, so deadlines hold during an outage. */
    interface Timer {
        void schedule(Runnable task, long delayNanos);
    }

    long now() {
        return clock.getAsLong();
    }
}
