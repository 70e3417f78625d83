package dev.afterword;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message as a handler or destination sees it.
 *
 * @param id minted at staging; the same on every attempt and replay, so give it to the {@link Inbox}
 * @param queue the queue that delivers it; for a published message, the subscriber
 * @param key what the message is ordered by, if anything
 * @param attempt 1 for the first attempt; a replay starts again at 1
 * @param replayed whether an operator sent it again
 * @param topic what it was published to; null if it was staged for its queue
 * @param tenant the customer that it belongs to, if it names one
 * @param context what {@link Propagator}s captured on the staging thread; unlike headers, it is never sent on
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
        boolean replayed,
        @Nullable String topic,
        @Nullable String tenant,
        Map<String, String> context) {

    /** The content type of typed payloads. */
    public static final String JSON = "application/json";

    /** A message as it is stored, with its context still among its headers. */
    public Message(
            UUID id,
            String queue,
            @Nullable String key,
            int priority,
            T payload,
            String contentType,
            Map<String, String> headers,
            Instant stagedAt,
            int attempt,
            boolean replayed,
            @Nullable String topic,
            @Nullable String tenant) {
        this(
                id,
                queue,
                key,
                priority,
                payload,
                contentType,
                ContextHeader.without(headers),
                stagedAt,
                attempt,
                replayed,
                topic,
                tenant,
                ContextHeader.read(headers));
    }

    /** A message with no topic and no tenant. */
    public Message(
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
        this(id, queue, key, priority, payload, contentType, headers, stagedAt, attempt, replayed, null, null);
    }

    public <U> Message<U> withPayload(U other) {
        return new Message<>(
                id,
                queue,
                key,
                priority,
                other,
                contentType,
                headers,
                stagedAt,
                attempt,
                replayed,
                topic,
                tenant,
                context);
    }

    /** Leaves out the payload and headers, which may be private. */
    @Override
    public String toString() {
        return "message " + id + " of " + queue;
    }
}
