package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;

/**
 * A kind of event, and the type of its payloads. A message published to it is stored once, and reaches every queue
 * that has a matching {@link Subscription}, so the producer need not know its consumers.
 *
 * @param name spelled like a queue's, such as {@code order.paid}
 */
public record Topic<T>(String name, Class<T> type) {

    public Topic {
        Limits.checkQueue(name);
        requireNonNull(type, "The payload type is null");
    }

    /** A topic whose payloads are this type, stored as JSON. */
    public static <T> Topic<T> of(String name, Class<T> type) {
        return new Topic<>(name, type);
    }

    /** A topic whose payloads are bytes, stored and delivered as they are. */
    public static Topic<byte[]> raw(String name) {
        return new Topic<>(name, byte[].class);
    }

    /** A message for this topic, to which options can be added before it is published. */
    public Draft message(T payload) {
        return Draft.of(name, payload, true);
    }
}
