package dev.afterword;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message as a handler or destination sees it.
 *
 * @param id minted at staging; the same on every attempt and replay, so give it to the {@link Inbox}
 * @param key what the message is ordered by, if anything
 * @param attempt 1 for the first attempt; a replay starts again at 1
 * @param replayed whether an operator sent it again
 */
public record Message<T>(
        UUID id,
        String queue,
        @Nullable String key,
        int priority,
        T payload,
        String contentType,
        Map<String, String> headers,
        Instant stagedAt,
        int attempt,
        boolean replayed) {

    /** The content type of typed payloads. */
    public static final String JSON = "application/json";

    public <U> Message<U> withPayload(U other) {
        return new Message<>(id, queue, key, priority, other, contentType, headers, stagedAt, attempt, replayed);
    }

    /** Leaves out the payload and headers, which may be private. */
    @Override
    public String toString() {
        return "message " + id + " of " + queue;
    }
}
