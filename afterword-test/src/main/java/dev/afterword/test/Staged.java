package dev.afterword.test;

import dev.afterword.admin.StoredMessage;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message that a committed transaction staged.
 *
 * @param deliverAt null unless it was staged with a delay or a time
 * @param error of its last failed attempt
 */
public record Staged<T>(
        UUID id,
        String queue,
        T payload,
        @Nullable String key,
        int priority,
        @Nullable Instant deliverAt,
        Map<String, String> headers,
        StoredMessage.State status,
        int attempts,
        @Nullable String error) {}
