package dev.afterword.internal.relay;

import dev.afterword.RetryPolicy;
import java.time.Duration;

/** Slows a queue while its receiver says that it is overloaded: first fewer in flight, then pauses between starts. */
final class Throttle {
    private static final int ANSWERS_PER_STEP = 3;
    private static final int MOST_STEPS = 24;
    private static final long FIRST_PAUSE = Duration.ofMillis(10).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(5).toNanos();

    private final int concurrency;
    private final long longestPause;
    private int run;
    private long pausedUntil = System.nanoTime();

    Throttle(int concurrency, RetryPolicy retry) {
        this.concurrency = concurrency;
        longestPause = Math.min(LONGEST_PAUSE, retry.initial().toNanos());
    }

    /** How many may be in flight. */
    int window() {
        return Math.max(1, concurrency >> (run / ANSWERS_PER_STEP));
    }

    long untilNextStart(long now) {
        return pausedUntil - now;
    }

    void overloaded(long now) {
        run = Math.min(run + 1, MOST_STEPS * ANSWERS_PER_STEP);
        int stepsAtOne = run / ANSWERS_PER_STEP - (Integer.SIZE - Integer.numberOfLeadingZeros(concurrency));
        if (stepsAtOne >= 0) {
            pausedUntil = now + Math.min(longestPause, FIRST_PAUSE << stepsAtOne);
        }
    }

    void accepted(long now) {
        if (run > 0) {
            run /= 2;
            pausedUntil = now;
        }
    }
}
