package dev.afterword.internal.relay;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps count of a queue's workers, and decides whether one more would help. Its runner's lock guards it. */
final class WorkerPool {
    /** Sends that are quicker than this, in nanoseconds, cost less than sharing the queue with another thread. */
    private static final long QUICK_SEND = 8_000;
    /** Quick workers of which none has come back for this long have turned slow. */
    private static final long STUCK_AFTER = Duration.ofMillis(5).toNanos();
    /** The mean is over about this many sends, so that one slow send in a hundred counts. */
    private static final int SENDS_IN_MEAN = 1024;
    /** A worker then ends and another is started, so that queues take turns on a small executor. */
    private static final long TURN = Duration.ofMillis(50).toNanos();

    private final int most;
    private final Set<Worker> working = new HashSet<>();
    private long meanSend = 2 * QUICK_SEND;
    private long lastSendBeganAt;

    WorkerPool(int most) {
        this.most = Math.max(1, most);
    }

    /** One thread's turn at sending a queue's messages. */
    static final class Worker {
        private final Thread thread = Thread.currentThread();
        private boolean joined;
        private boolean counted;
        private long joinedAt;
        private long sendBeganAt;

        boolean hasSent() {
            return joined;
        }

        /** Whether the calling thread is this worker, and will therefore come back for more messages. */
        boolean isCaller() {
            return counted && thread == Thread.currentThread();
        }
    }

    boolean needsAnother(long now) {
        if (now - lastSendBeganAt > STUCK_AFTER && !working.isEmpty()) {
            meanSend = Math.max(meanSend, 2 * QUICK_SEND);
        }
        return working.isEmpty() || (working.size() < most && meanSend >= QUICK_SEND);
    }

    /** Notes that a worker has come for messages, and returns whether it may have some. */
    boolean admit(Worker worker, long now) {
        if (worker.joined) {
            meanSend += (Math.min(STUCK_AFTER, now - worker.sendBeganAt) - meanSend) / SENDS_IN_MEAN;
        } else {
            worker.joined = true;
            worker.joinedAt = now;
            worker.counted = working.size() < most && working.add(worker);
        }
        worker.sendBeganAt = now;
        lastSendBeganAt = now;
        return worker.counted && now - worker.joinedAt <= TURN;
    }

    void leave(Worker worker) {
        worker.counted = false;
        working.remove(worker);
    }

    /** Interrupts the workers whose send began by this time, and stops counting them, since they may never return. */
    void dismissSendsBegunBy(long time) {
        for (Worker worker : List.copyOf(working)) {
            if (worker.sendBeganAt - time <= 0) {
                leave(worker);
                worker.thread.interrupt();
            }
        }
    }
}
