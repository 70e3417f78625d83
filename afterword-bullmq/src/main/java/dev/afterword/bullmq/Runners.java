package dev.afterword.bullmq;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * The threads that run one queue's jobs. Each calls in the next before it starts a job, so slow jobs all run at once,
 * while a batch of quick ones wakes only a thread or two.
 */
final class Runners {
    private final Queue<Claimed> ready = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean called = new AtomicBoolean();
    private final ExecutorService threads;
    private final Consumer<Claimed> work;

    Runners(String queue, Consumer<Claimed> work) {
        this.work = work;
        var count = new AtomicInteger();
        threads = Executors.newCachedThreadPool(task -> {
            var thread = new Thread(task, "afterword-job-" + queue + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Also calls again a thread that could not be started before. */
    void start(List<Claimed> jobs) {
        ready.addAll(jobs);
        callAnother();
    }

    /** Starts nothing more, and interrupts the jobs that run. */
    void interrupt() {
        ready.clear();
        threads.shutdownNow();
    }

    private void callAnother() {
        if (!ready.isEmpty() && called.compareAndSet(false, true)) {
            try {
                threads.execute(this::run);
            } catch (RejectedExecutionException | OutOfMemoryError e) {
                called.set(false);
            }
        }
    }

    private void run() {
        called.set(false);
        for (Claimed job = ready.poll(); job != null; job = ready.poll()) {
            callAnother();
            work.accept(job);
            // A handler may leave its thread interrupted, which is nothing to the next job.
            var unused = Thread.interrupted();
        }
    }
}
