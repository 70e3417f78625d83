package dev.afterword.internal.relay;

import java.time.Duration;

/** How many messages a queue can start soon: about as many as it has just finished. It doubles with each claim. */
final class Appetite {
    private static final long WINDOW = Duration.ofMillis(100).toNanos();
    private static final int MOST = 16_384;

    private long windowStart = System.nanoTime();
    private int current;
    private int previous;

    void finishedOne(long now) {
        roll(now);
        current++;
    }

    int soon(long now) {
        roll(now);
        return Math.min(MOST, Math.max(current, previous));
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
