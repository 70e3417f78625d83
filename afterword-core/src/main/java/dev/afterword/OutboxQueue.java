package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;

/**
 * A queue's name and the type of its payloads. Nothing needs registering: a queue exists once a message names it.
 *
 * @param name up to 200 letters, digits and {@code . _ - : / @ { }}, or on a table of your own any printable text; in
 *     a route, {@code *} stands for any text
 */
public record OutboxQueue<T>(String name, Class<T> type) {
    public OutboxQueue {
        Limits.checkRoute(name);
        requireNonNull(type, "The payload type is null");
    }

    /** A queue whose payloads are this type, stored as JSON. */
    public static <T> OutboxQueue<T> of(String name, Class<T> type) {
        return new OutboxQueue<>(name, type);
    }

    /** A queue whose payloads are bytes, stored and delivered as they are. */
    public static OutboxQueue<byte[]> raw(String name) {
        return new OutboxQueue<>(name, byte[].class);
    }

    /** A message for this queue, to which options can be added before it is staged. */
    public Draft message(T payload) {
        return Draft.of(name, payload, false);
    }
}
