package dev.afterword;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Thrown by a handler to choose when the next attempt comes. It spends an attempt, and the retry maximum caps it. */
public final class RetryAfterException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration delay;

    public RetryAfterException(Duration delay, String reason) {
        super(reason);
        this.delay = requireNonNull(delay, "delay");
    }

    public Duration delay() {
        return delay;
    }
}
