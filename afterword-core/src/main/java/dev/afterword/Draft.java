package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message that is yet to be staged, from {@link OutboxQueue#message}. Each {@code with} method returns a copy.
 *
 * @param payload bytes, stored as they are, or an object, stored as JSON
 */
public record Draft(
        String queue,
        Object payload,
        String contentType,
        Map<String, String> headers,
        @Nullable String key,
        @Nullable String dedupeKey,
        int priority,
        @Nullable Instant deliverAt,
        @Nullable Duration delay) {

    public Draft {
        Limits.checkQueue(queue);
        requireNonNull(payload, () -> "The payload for queue " + queue + " is null");
        Limits.checkContentType(contentType);
        Limits.checkHeaders(headers);
        Limits.checkKey("key", key);
        Limits.checkKey("dedupe key", dedupeKey);
        Limits.checkSchedule(deliverAt, delay);
        if (key != null && (priority != 0 || deliverAt != null || delay != null)) {
            throw new IllegalArgumentException(
                    "A key cannot go with a priority or a delay: a key's messages are sent in staging order");
        }
        headers = Map.copyOf(headers);
    }

    static Draft of(String queue, Object payload) {
        return new Draft(queue, payload, Message.JSON, Map.of(), null, null, 0, null, null);
    }

    /** What raw bytes are. By default {@code application/json}, in which case staging checks that they are JSON. */
    public Draft withContentType(String value) {
        return new Draft(queue, payload, value, headers, key, dedupeKey, priority, deliverAt, delay);
    }

    /** Adds a header, which handlers see and destinations send on. */
    public Draft withHeader(String name, String value) {
        var more = new HashMap<>(headers);
        more.put(name, value);
        return new Draft(queue, payload, contentType, more, key, dedupeKey, priority, deliverAt, delay);
    }

    /** Messages of one queue and key are delivered in order. */
    public Draft withKey(String value) {
        requireNonNull(value, "The key is null");
        return new Draft(queue, payload, contentType, headers, value, dedupeKey, priority, deliverAt, delay);
    }

    /** Staging this key again in this queue, within the retention, stages nothing and returns the first id. */
    public Draft withDedupeKey(String value) {
        requireNonNull(value, "The dedupe key is null");
        return new Draft(queue, payload, contentType, headers, key, value, priority, deliverAt, delay);
    }

    /** A higher priority goes first. The default is 0. */
    public Draft withPriority(int value) {
        return new Draft(queue, payload, contentType, headers, key, dedupeKey, value, deliverAt, delay);
    }

    /** Not delivered before this time. */
    public Draft withDeliverAt(Instant value) {
        requireNonNull(value, "The delivery time is null");
        return new Draft(queue, payload, contentType, headers, key, dedupeKey, priority, value, null);
    }

    /** Not delivered until this long after staging, by the database's clock. */
    public Draft withDelay(Duration value) {
        requireNonNull(value, "The delay is null");
        return new Draft(queue, payload, contentType, headers, key, dedupeKey, priority, null, value);
    }

    /** Leaves out the payload and headers, which may be private. */
    @Override
    public String toString() {
        return "draft for " + queue;
    }
}
