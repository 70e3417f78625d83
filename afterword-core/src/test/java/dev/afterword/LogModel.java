package dev.afterword;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;

/** What each queue of the log must hold, in the plainest form: a list with an entry for each message and queue. */
final class LogModel {
    enum State {
        WAITING,
        LEASED,
        DEAD,
        DELIVERED,
        DISCARDED,
        CANCELLED,
        WITHDRAWN
    }

    /** A message. It has a topic if it was published, and else a queue. */
    record Sent(UUID id, String queue, String topic, String tenant, String key, boolean delayed) {}

    /** A message in one queue, or with a null queue a published message that has no subscriber. */
    static final class Entry {
        final Sent message;
        final String queue;
        /** The message whose place in line it has, which differs for the copy of a dead letter. */
        Sent original;

        State state = State.WAITING;
        boolean delayed;
        /** If it came by catching up, the newer messages that its queue had already. It may pass those. */
        List<Sent> newer = List.of();

        Entry(Sent message, String queue) {
            this.message = message;
            this.queue = queue;
            original = message;
            delayed = message.delayed;
        }

        @Override
        public String toString() {
            return message + " is " + state + " in " + queue;
        }
    }

    /** In the order in which the messages of a key must arrive. */
    final List<Entry> entries = new ArrayList<>();

    final List<Sent> messages = new ArrayList<>();
    final List<Subscription> subscriptions = new ArrayList<>();
    final Map<String, Sent> replaceable = new HashMap<>();

    void add(Sent message) {
        messages.add(message);
        List<String> queues = message.queue != null
                ? List.of(message.queue)
                : subscriptions.stream()
                        .filter(subscription -> matches(subscription, message))
                        .map(Subscription::queue)
                        .distinct()
                        .toList();
        queues.forEach(queue -> entries.add(new Entry(message, queue)));
        if (queues.isEmpty()) {
            var unrouted = new Entry(message, null);
            unrouted.state = State.DELIVERED;
            entries.add(unrouted);
        }
    }

    void catchUp(Subscription subscription) {
        for (Sent message : messages) {
            List<Entry> holders = of(message);
            if (matches(subscription, message)
                    && !holders.isEmpty()
                    && holders.stream()
                            .noneMatch(had -> subscription.queue().equals(had.queue) || had.state == State.WITHDRAWN)) {
                entries.removeIf(unrouted -> unrouted.message == message && unrouted.queue == null);
                var entry = new Entry(message, subscription.queue());
                entry.newer = List.copyOf(messages.subList(messages.indexOf(message), messages.size()));
                entries.add(entry);
            }
        }
    }

    /** Returns whether it was in time. */
    boolean withdraw(Sent message) {
        List<Entry> holders = of(message);
        boolean inTime = !holders.isEmpty() && holders.stream().allMatch(entry -> entry.state == State.WAITING);
        if (inTime) {
            holders.forEach(entry -> entry.state = State.WITHDRAWN);
        }
        return inTime;
    }

    void prune() {
        entries.removeIf(entry -> !isUnfinished(entry));
    }

    /** The earlier messages of this one's key that its queue has not finished with. */
    List<Entry> ahead(Entry entry) {
        return entries.subList(0, entries.indexOf(entry)).stream()
                .filter(other ->
                        shareAKey(entry, other) && isUnfinished(other) && !entry.newer.contains(other.original))
                .toList();
    }

    boolean hasDeadLetterOfItsKey(Entry entry) {
        return entries.stream().anyMatch(other -> shareAKey(entry, other) && other.state == State.DEAD);
    }

    List<Entry> of(Sent message) {
        return where(entry -> entry.message == message);
    }

    List<Entry> where(Predicate<Entry> condition) {
        return entries.stream().filter(condition).toList();
    }

    private static boolean shareAKey(Entry one, Entry other) {
        return one.message.key != null
                && one.message.key.equals(other.message.key)
                && Objects.equals(one.queue, other.queue);
    }

    private static boolean isUnfinished(Entry entry) {
        return entry.state == State.WAITING || entry.state == State.LEASED || entry.state == State.DEAD;
    }

    private static boolean matches(Subscription subscription, Sent message) {
        return message.topic != null
                && message.topic.matches(subscription.pattern().replace("*", ".*"))
                && (subscription.tenant() == null || subscription.tenant().equals(message.tenant));
    }
}
