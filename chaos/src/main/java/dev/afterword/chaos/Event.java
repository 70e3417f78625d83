package dev.afterword.chaos;

import dev.afterword.OutboxQueue;
import dev.afterword.Topic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The payload of every message in a run, with the queues and topics that carry it.
 *
 * @param serial rises with each message that its writer stages; for a schedule's tick, it is the second
 * @param failures how often the consumer refuses it; as many as there are attempts make it a dead letter first
 */
record Event(long serial, @Nullable String key, int failures) {
    static final OutboxQueue<Event> SINGLY = OutboxQueue.of("singly", Event.class);
    static final OutboxQueue<Event> IN_BATCHES = OutboxQueue.of("in-batches", Event.class);
    static final OutboxQueue<Event> REMINDERS = OutboxQueue.of("reminders", Event.class);
    static final OutboxQueue<Event> TICKS = OutboxQueue.of("ticks", Event.class);
    static final List<Topic<Event>> TOPICS =
            List.of(Topic.of("event.paid", Event.class), Topic.of("event.shipped", Event.class));
    static final List<String> TENANTS = List.of("acme", "globex");
    static final int ATTEMPTS = 6;
}
