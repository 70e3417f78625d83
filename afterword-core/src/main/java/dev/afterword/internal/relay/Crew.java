package dev.afterword.internal.relay;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Counts a queue's workers, and calls one more at a time. Guarded by the runner's lock. */
final class Crew {
    /** Sends quicker than this cost less than waking a thread and sharing the lock with it. */
    private static final long QUICK = 8_000;
    /** Quick workers that have not come back for this long have turned slow. */
    private static final long STUCK = Duration.ofMillis(5).toNanos();
    /** The mean is over about this many sends, so that one slow send in a hundred counts. */
    private static final int MEMORY = 1024;

    private final int most;
    private final Set<Worker> working = new HashSet<>();
    private long meanSend = 2 * QUICK;
    private long lastSeen;
    private boolean oneOnItsWay;

    Crew(int most) {
        this.most = Math.max(1, most);
    }

    /** Whether the caller should now submit a worker. */
    boolean call(long now) {
        if (oneOnItsWay || working.size() >= most) {
            return false;
        }
        if (!working.isEmpty() && meanSend < QUICK) {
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
            working.add(worker);
            worker.thread = Thread.currentThread();
            worker.arrivedAt = now;
        } else {
            long took = Math.min(STUCK, now - worker.batch.get(0).startedAt);
            meanSend += (took - meanSend) / MEMORY;
        }
    }

    void left(Worker worker) {
        if (!working.remove(worker)) {
            // The interrupt may have come after its send had returned.
            Thread.interrupted();
        }
    }

    /** Interrupts and stops counting the workers still in a send that began by this time, whatever its outcomes. */
    void dismissSendsBegunBy(long time) {
        for (var each = working.iterator(); each.hasNext(); ) {
            Worker worker = each.next();
            if (worker.batch.get(0).startedAt - time <= 0) {
                each.remove();
                worker.dismissed = true;
                requireNonNull(worker.thread).interrupt();
            }
        }
    }
}
