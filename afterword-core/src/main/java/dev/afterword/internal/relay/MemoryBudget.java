package dev.afterword.internal.relay;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes of the messages that a relay holds, and shares them among its queues. Thread-safe.
 *
 * <p>A queue may hold only as much as it leaves free, so however many queues hang, some memory is left for the rest.
 * A message that is too large for that may overdraw the budget, one at a time and in a queue that holds
 * little else, so that it too gets its turn.
 */
final class MemoryBudget {
    /** A queue tries again after this long, since another relay may have taken the message that did not fit. */
    private static final long RETRY_REFUSED = Duration.ofSeconds(10).toNanos();

    private final long total;
    private long used;
    private boolean overdrawn;

    MemoryBudget(long total) {
        this.total = total;
    }

    /** The most bytes that one claim for all queues may ask for. */
    synchronized long claimable() {
        return (total - used) / 2;
    }

    /** Whether some queue may be waiting for memory. */
    synchronized boolean isTight() {
        return overdrawn || used > total / 4;
    }

    /** One queue's part of the budget. */
    final class Share {
        private long held;
        private long overdraft;
        /** The largest message of the last claim, which is the best guess at the size of the next. */
        private long expected;

        private @Nullable Long refusedAt;

        /** How many bytes the queue may ask for. Zero if its next message would probably not fit. */
        long claimable(long now) {
            synchronized (MemoryBudget.this) {
                boolean worthTrying =
                        held < expected && (!overdrawn || refusedAt == null || now - refusedAt > RETRY_REFUSED);
                return room() >= expected || worthTrying ? Math.max(1, room()) : 0;
            }
        }

        /**
         * Counts a claim in. A store gives at least one message, whatever its size, so this returns false if the claim
         * is too large to keep and must be handed back.
         */
        boolean admit(long bytes, long largest, long now) {
            synchronized (MemoryBudget.this) {
                expected = largest;
                boolean fits = largest <= room();
                if (!fits && held < largest && !overdrawn) {
                    overdrawn = true;
                    overdraft = bytes;
                    fits = true;
                } else {
                    held += bytes;
                    used += bytes;
                }
                refusedAt = fits ? null : now;
                return fits;
            }
        }

        void release(long bytes) {
            synchronized (MemoryBudget.this) {
                long fromHeld = Math.min(held, bytes);
                held -= fromHeld;
                used -= fromHeld;
                if (overdraft > 0) {
                    overdraft -= bytes - fromHeld;
                    // What is left of the overdraft counts as usual once it fits, so that another queue may overdraw.
                    if (overdraft <= Math.max(0, room())) {
                        held += overdraft;
                        used += overdraft;
                        overdraft = 0;
                        overdrawn = false;
                    }
                }
            }
        }

        private long room() {
            return (total - used - held) / 2;
        }
    }
}
