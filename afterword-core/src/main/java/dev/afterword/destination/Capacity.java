package dev.afterword.destination;

import java.time.Duration;

/**
 * How much work the relay may give a sender at once. It applies to each queue, unless the route has options of its own.
 *
 * @param concurrency messages in flight
 * @param batchSize the most messages in one call of {@link Sender#send}
 * @param threads the most calls of {@link Sender#send} at once; 1 suits a sender that does not wait for replies, and
 *     {@link #NEVER_BLOCKS} one that does not wait for anything
 * @param timeout the deadline of an attempt, after which it counts as failed
 */
public record Capacity(int concurrency, int batchSize, int threads, Duration timeout) {
    /** One call at a time, which may be made on the thread that has just completed a delivery. */
    public static final int NEVER_BLOCKS = 0;

    /** For a sender that blocks on each message. */
    public static final Capacity ONE_BY_ONE = new Capacity(32, 1, Integer.MAX_VALUE, Duration.ofMinutes(5));
}
