package dev.afterword.support;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts workers one at a time. Each worker asks for the next before it begins a task, so slow tasks soon all run at
 * once, while a burst of quick ones is over before it has woken more than a thread or two. Thread-safe.
 */
public final class WorkerRamp {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerRamp.class);

    private final Executor executor;
    private final Runnable worker;
    private final AtomicBoolean starting = new AtomicBoolean();

    public WorkerRamp(Executor executor, Runnable worker) {
        this.executor = executor;
        this.worker = worker;
    }

    /** Whether a worker has been asked for and has not begun to run yet. */
    public boolean isStarting() {
        return starting.get();
    }

    /** Starts a worker unless one is already starting. If the executor refuses it, the next call tries again. */
    public void startAnother() {
        if (starting.compareAndSet(false, true)) {
            try {
                executor.execute(() -> {
                    starting.set(false);
                    worker.run();
                });
            } catch (RuntimeException | OutOfMemoryError e) {
                starting.set(false);
                LOG.debug("The executor refused a worker", e);
            }
        }
    }
}
