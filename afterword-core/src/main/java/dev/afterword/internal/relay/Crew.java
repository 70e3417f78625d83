package dev.afterword.internal.relay;

import java.time.Duration;

/** Counts a queue's workers, and calls one more at a time. Guarded by the runner's lock. */
final class Crew {
    /** Sends quicker than this cost less than waking a thread and sharing the lock with it. */
    private static final long QUICK = 8_000;
    /** Quick workers that have not come back for this long have turned slow. */
    private static final long STUCK = Duration.ofMillis(5).toNanos();
    /** The mean is over about this many sends, so that one slow send in a hundred counts. */
    private static final int MEMORY = 1024;

    private final int most;
    private long meanSend = 2 * QUICK;
    private long lastSeen;
    private int working;
    private boolean oneOnItsWay;

    Crew(int most) {
        this.most = Math.max(1, most);
    }

    /** Whether the caller should now submit a worker. */
    boolean call(long now) {
        if (oneOnItsWay || working >= most) {
            return false;
        }
        if (working > 0 && meanSend < QUICK) {
            if (now - lastSeen < STUCK) {
                return false;
            }
            meanSend = 2 * QUICK;
        }
        oneOnItsWay = true;
        return true;
    }

    void callFailed() {
        oneOnItsWay = false;
    }

    /** A worker has come for a batch. */
    void seen(Worker worker, long now) {
        lastSeen = now;
        if (worker.thread == null) {
            oneOnItsWay = false;
            working++;
            worker.thread = Thread.currentThread();
            worker.arrivedAt = now;
        } else {
            long took = Math.min(STUCK, now - worker.batch.get(0).startedAt);
            meanSend += (took - meanSend) / MEMORY;
        }
    }

    void left(Worker worker) {
        if (worker.dismissed) {
            // The interrupt may have come after its send had returned.
            Thread.interrupted();
        } else {
            working--;
        }
    }

    /** Interrupts the worker that is stuck on this attempt, if one is. */
    void dismiss(Attempt attempt) {
        Worker worker = attempt.worker;
        if (worker != null && worker.thread != null && !worker.dismissed && worker.isSending(attempt)) {
            worker.dismissed = true;
            working--;
            worker.thread.interrupt();
        }
    }
}
