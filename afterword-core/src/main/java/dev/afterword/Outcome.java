package dev.afterword;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How an attempt ended. The texts are stored and shown to operators, so keep secrets out of them. */
public sealed interface Outcome {
    static Outcome delivered() {
        return Delivered.INSTANCE;
    }

    static Outcome retry(String error) {
        return new Retry(error, null, null, false);
    }

    static Outcome retryAfter(Duration delay, String error) {
        return new Retry(error, null, delay, false);
    }

    static Outcome rejected(String error) {
        return new Rejected(error, null);
    }

    static Outcome unreachable(String error) {
        return new Unreachable(error);
    }

    /** What it means when a handler throws this. */
    static Outcome of(Throwable thrown) {
        if (thrown instanceof RejectedException) {
            return rejected(String.valueOf(thrown.getMessage()));
        }
        if (thrown instanceof RetryAfterException later) {
            return retryAfter(later.delay(), String.valueOf(later.getMessage()));
        }
        return retry(thrown.toString());
    }

    /** The destination has the message. */
    enum Delivered implements Outcome {
        INSTANCE
    }

    /**
     * Spends an attempt.
     *
     * @param after when to try again, in place of the backoff
     * @param overloaded the receiver asks for less traffic; a run of these slows the queue
     */
    record Retry(
            String error,
            @Nullable Integer statusCode,
            @Nullable Duration after,
            boolean overloaded) implements Outcome {}

    /** No attempt can succeed: a dead letter at once. */
    record Rejected(String error, @Nullable Integer statusCode) implements Outcome {}

    /** The destination cannot be reached. Opens the queue's breaker, and spends no attempt. */
    record Unreachable(String error) implements Outcome {}

    /** The receiver wants no more messages. Spends an attempt, and pauses the queue until someone resumes it. */
    record Gone(String error, @Nullable Integer statusCode) implements Outcome {}
}
