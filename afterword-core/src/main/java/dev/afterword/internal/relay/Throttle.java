package dev.afterword.internal.relay;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Slows a queue while its receiver says that it is overloaded. First fewer messages are in flight, and then there are
 * pauses between them. Each delivery takes back half of the slowdown, and so does each quiet spell, or one
 * attempt that hangs could fill a small window and hold up the queue until its timeout.
 */
final class Throttle {
    private static final int ANSWERS_PER_STEP = 3;
    private static final int MOST_STEPS = 24;
    private static final long FIRST_PAUSE = Duration.ofMillis(10).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(5).toNanos();
    /**
     * The answer to a message with a key or a tenant may be about that party alone, and the next message may be a
     * healthy party's. So the pause stays short, and the message's own backoff holds the overloaded party back.
     */
    private static final long LONGEST_PAUSE_FOR_ONE_PARTY =
            Duration.ofMillis(20).toNanos();

    private static final long QUIET_SPELL = 2 * LONGEST_PAUSE;

    private final int concurrency;
    private final long longestPause;
    private int answers;
    private long quietSince;
    private long pausedUntil;

    Throttle(int concurrency, RetryPolicy retry, long now) {
        this.concurrency = concurrency;
        longestPause = Math.min(LONGEST_PAUSE, TimeUnit.NANOSECONDS.convert(retry.initial()));
        pausedUntil = now;
    }

    /** How many messages may be in flight. */
    int window(long now) {
        while (answers > 0 && now - quietSince > QUIET_SPELL) {
            answers /= 2;
            quietSince += QUIET_SPELL;
        }
        return Math.max(1, concurrency >> (answers / ANSWERS_PER_STEP));
    }

    long untilNextStart(long now) {
        return pausedUntil - now;
    }

    void overloaded(boolean oneParty, long now) {
        quietSince = now;
        answers = Math.min(answers + 1, MOST_STEPS * ANSWERS_PER_STEP);
        int stepsToWindowOfOne = Integer.SIZE - Integer.numberOfLeadingZeros(concurrency);
        int furtherSteps = answers / ANSWERS_PER_STEP - stepsToWindowOfOne;
        if (furtherSteps >= 0) {
            long pause = Math.min(longestPause, FIRST_PAUSE << furtherSteps);
            pausedUntil = now + (oneParty ? Math.min(pause, LONGEST_PAUSE_FOR_ONE_PARTY) : pause);
        }
    }

    void delivered(long now) {
        if (answers > 0) {
            answers /= 2;
            pausedUntil = now;
        }
    }
}
