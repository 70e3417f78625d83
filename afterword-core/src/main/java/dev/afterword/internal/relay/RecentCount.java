package dev.afterword.internal.relay;

import java.time.Duration;

/**
 * Counts what happened in about the last 100 ms. A queue prefetches as many messages as it has just finished, so a
 * quick queue doubles its claims while a slow one leaves its backlog to other relays.
 */
final class RecentCount {
    static final long WINDOW = Duration.ofMillis(100).toNanos();

    private long windowStart;
    private int current;
    private int previous;

    RecentCount(long now) {
        windowStart = now;
    }

    void add(int count, long now) {
        roll(now);
        current += count;
    }

    int get(long now) {
        roll(now);
        return Math.max(current, previous);
    }

    private void roll(long now) {
        long age = now - windowStart;
        if (age > WINDOW) {
            previous = age > 2 * WINDOW ? 0 : current;
            current = 0;
            windowStart = now;
        }
    }
}
