package dev.afterword.internal.relay;

/** Counts a queue's workers, and calls one more at a time. Guarded by the runner's lock. */
final class Crew {
    private final int most;
    private int working;
    private boolean oneOnItsWay;

    Crew(int most) {
        this.most = most;
    }

    /** Whether the caller should now submit a worker. */
    boolean call() {
        if (oneOnItsWay || working >= most) {
            return false;
        }
        oneOnItsWay = true;
        return true;
    }

    void callFailed() {
        oneOnItsWay = false;
    }

    void arrived(Worker worker, long now) {
        oneOnItsWay = false;
        working++;
        worker.thread = Thread.currentThread();
        worker.arrivedAt = now;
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
