package dev.afterword;

import dev.afterword.support.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * At most this many attempts in each period, across all relays, evenly spaced.
 *
 * @param name queues that give the same name and rate share one limit; without one, each queue has its own
 */
public record RateLimit(
        int attempts, Duration period, @Nullable String name) {
    private static final int MOST_ATTEMPTS = 1_000_000;

    public RateLimit {
        Limits.checkBetween("The rate", attempts, 1, MOST_ATTEMPTS);
        Limits.checkPositive("The rate's period", period);
        Limits.checkKey("rate limit's name", name);
    }

    public static RateLimit of(int attempts, Duration period) {
        return new RateLimit(attempts, period, null);
    }

    public static RateLimit perSecond(int attempts) {
        return of(attempts, Duration.ofSeconds(1));
    }

    public RateLimit sharedAs(String sharedName) {
        return new RateLimit(attempts, period, sharedName);
    }
}
