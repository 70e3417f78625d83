package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a relay serves a queue. Each {@code with} method returns a copy; what is null is left to the destination.
 *
 * @param concurrency messages in flight, for each queue and relay; 32 for handlers and webhooks
 * @param timeout the deadline of one attempt; 5 minutes for handlers
 * @param batchSize the most messages in one call of a batch handler or broker; 100 for batch handlers
 * @param skipDeadLetters whether a key goes on past its dead letter; by default it waits for a replay or a discard
 */
public record RouteOptions(
        RetryPolicy retry,
        @Nullable Integer concurrency,
        @Nullable Duration timeout,
        @Nullable Integer batchSize,
        @Nullable RateLimit rate,
        boolean skipDeadLetters) {

    public static final RouteOptions DEFAULT = new RouteOptions(RetryPolicy.DEFAULT, null, null, null, null, false);

    private static final int MOST_IN_FLIGHT = 100_000;

    public RouteOptions {
        requireNonNull(retry, "The retry policy is null");
        if (concurrency != null) {
            Limits.checkBetween("concurrency", concurrency, 1, MOST_IN_FLIGHT);
        }
        if (timeout != null) {
            Limits.checkPositive("timeout", timeout);
        }
        if (batchSize != null) {
            Limits.checkBetween("The batch size", batchSize, 1, MOST_IN_FLIGHT);
        }
    }

    public RouteOptions withRetry(RetryPolicy value) {
        return new RouteOptions(value, concurrency, timeout, batchSize, rate, skipDeadLetters);
    }

    public RouteOptions withConcurrency(int value) {
        return new RouteOptions(retry, value, timeout, batchSize, rate, skipDeadLetters);
    }

    public RouteOptions withTimeout(Duration value) {
        return new RouteOptions(retry, concurrency, value, batchSize, rate, skipDeadLetters);
    }

    public RouteOptions withBatchSize(int value) {
        return new RouteOptions(retry, concurrency, timeout, value, rate, skipDeadLetters);
    }

    public RouteOptions withRate(RateLimit value) {
        return new RouteOptions(retry, concurrency, timeout, batchSize, value, skipDeadLetters);
    }

    public RouteOptions withSkipDeadLetters(boolean value) {
        return new RouteOptions(retry, concurrency, timeout, batchSize, rate, value);
    }
}
