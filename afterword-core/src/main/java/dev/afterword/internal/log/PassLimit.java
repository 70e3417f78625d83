package dev.afterword.internal.log;

/**
 * How many messages one pass over the log takes on. Large passes are the cheapest, but every queue waits for the pass
 * in hand, and a statement that always hit the role's timeout would stop delivery for good. So the limit shrinks after
 * a pass that was slow or failed, and grows back after quick ones.
 */
final class PassLimit {
    static final int MOST = 65_536;
    private static final int LEAST = 64;
    private static final long SLOW_NANOS = 250_000_000;

    // The first pass may meet the slowest kind of rows, and on a server that is cold.
    private int limit = MOST / 4;

    int get() {
        return limit;
    }

    void took(long nanos) {
        if (nanos > SLOW_NANOS) {
            // A slow network or disk makes every pass slow, and smaller passes would only add to that.
            limit = Math.min(limit, Math.max(MOST / 16, limit / 2));
        } else if (nanos < SLOW_NANOS / 2) {
            limit = Math.min(MOST, limit + Math.max(1, limit / 2));
        }
    }

    void failed() {
        limit = Math.max(LEAST, limit / 4);
    }
}
