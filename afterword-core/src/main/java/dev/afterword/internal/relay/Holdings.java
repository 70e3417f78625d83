package dev.afterword.internal.relay;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What a relay holds across its queues. */
final class Holdings {
    private final long budget;
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicInteger suspects = new AtomicInteger();
    private final Set<QueueRunner> busy = ConcurrentHashMap.newKeySet();

    Holdings(long budget) {
        this.budget = budget;
    }

    /** The runners that hold a lease, stopped ones included. */
    Set<QueueRunner> busy() {
        return busy;
    }

    long freeBytes() {
        return budget - bytes.get();
    }

    /** A queue may hold as much as it leaves free, so slow queues never leave the others with nothing. */
    long allowance(long heldByQueue) {
        return (freeBytes() - heldByQueue) / 2;
    }

    /** Whether some queue may be waiting for memory. */
    boolean isTight() {
        return freeBytes() < budget / 4 * 3;
    }

    void addBytes(long change) {
        bytes.addAndGet(change);
    }

    void addSuspects(int change) {
        suspects.addAndGet(change);
    }

    boolean hasSuspects() {
        return suspects.get() > 0;
    }
}
