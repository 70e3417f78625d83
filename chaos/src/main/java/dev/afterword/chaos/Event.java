package dev.afterword.chaos;

import dev.afterword.OutboxQueue;
import org.jspecify.annotations.Nullable;

/**
 * The payload.
 *
 * @param serial rises with each message that its writer stages
 * @param failures how often the consumer refuses it; as many as there are attempts make it a dead letter first
 */
record Event(long serial, @Nullable String key, int failures) {
    static final OutboxQueue<Event> SINGLY = OutboxQueue.of("singly", Event.class);
    static final OutboxQueue<Event> IN_BATCHES = OutboxQueue.of("in-batches", Event.class);
    static final int ATTEMPTS = 6;
}
