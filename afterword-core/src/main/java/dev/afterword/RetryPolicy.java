package dev.afterword;

import dev.afterword.support.Durations;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.stream.IntStream;

/**
 * Exponential backoff with jitter. Each wait is three times the one before, up to {@code max}, less up to a fifth at
 * random. The sum of the waits also bounds how long a message sits out an outage before it is a dead letter.
 *
 * @param attempts how many attempts there are, the first included
 * @param initial the wait after the first attempt
 * @param max the longest wait, which also caps a receiver's {@code Retry-After}
 */
public record RetryPolicy(int attempts, Duration initial, Duration max) {
    /** 16 attempts over about three days. */
    public static final RetryPolicy DEFAULT = new RetryPolicy(16, Duration.ofSeconds(5), Duration.ofHours(10));

    private static final int MOST_ATTEMPTS = 1_000_000;
    private static final double GROWTH = 3;
    private static final double JITTER = 0.2;

    public RetryPolicy {
        Limits.checkBetween("attempts", attempts, 1, MOST_ATTEMPTS);
        Limits.checkPositive("initial", initial);
        Limits.checkPositive("max", max);
        if (max.compareTo(initial) < 0) {
            throw new IllegalArgumentException(
                    "max (" + Durations.format(max) + ") is shorter than initial (" + Durations.format(initial) + ")");
        }
    }

    /** The wait after this many failed attempts, where {@code random} runs from 0 to 1. */
    public Duration backoff(int failedAttempts, double random) {
        double millis = Math.min((double) max.toMillis(), initial.toMillis() * Math.pow(GROWTH, failedAttempts - 1));
        return Duration.ofMillis(Math.round(millis * (1 - JITTER * random)));
    }

    /** The whole schedule: the sum of the waits, without jitter. */
    public Duration total() {
        return IntStream.range(1, attempts).mapToObj(n -> backoff(n, 0)).reduce(Duration.ZERO, Duration::plus);
    }
}
