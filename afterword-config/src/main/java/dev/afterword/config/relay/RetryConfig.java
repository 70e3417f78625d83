package dev.afterword.config.relay;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Exponential backoff with jitter.
 *
 * @param attempts how many attempts there are, the first included; 16 by default
 * @param initial the wait after the first attempt; 5s by default
 * @param max the longest wait, which also caps Retry-After; 10h by default
 */
public record RetryConfig(
        @Nullable Integer attempts,
        @Nullable Duration initial,
        @Nullable Duration max) {

    RetryPolicy policy() {
        RetryPolicy usual = RetryPolicy.DEFAULT;
        // A bound that the user left out gives way to the one that they gave.
        Duration first = initial != null
                ? initial
                : Collections.min(List.of(usual.initial(), Objects.requireNonNullElse(max, usual.max())));
        Duration longest = max != null ? max : Collections.max(List.of(usual.max(), first));
        return new RetryPolicy(Objects.requireNonNullElse(attempts, usual.attempts()), first, longest);
    }
}
