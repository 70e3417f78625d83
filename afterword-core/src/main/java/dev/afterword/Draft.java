package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A message that is yet to be staged, from {@link OutboxQueue#message} or {@link Topic#message}. Each {@code with}
 * method returns a copy.
 *
 * @param queue the name of its queue or, if it is published, of its topic
 * @param payload bytes, stored as they are, or an object, stored as JSON
 * @param published whether it goes to the subscribers of a topic
 * @param keepDue whether it is due no later than the message that it replaces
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
        @Nullable Duration delay,
        boolean published,
        @Nullable String tenant,
        @Nullable String replaceKey,
        boolean keepDue) {

    public Draft {
        Limits.checkQueue(queue);
        requireNonNull(payload, () -> "The payload for " + (published ? "topic " : "queue ") + queue + " is null");
        Limits.checkContentType(contentType);
        Limits.checkHeaders(headers);
        Limits.checkKey("key", key);
        Limits.checkKey("dedupe key", dedupeKey);
        Limits.checkKey("replace key", replaceKey);
        Limits.checkTenant(tenant);
        Limits.checkSchedule(deliverAt, delay);
        if (key != null && (priority != 0 || deliverAt != null || delay != null)) {
            throw new IllegalArgumentException(
                    "A key cannot go with a priority or a delay: a key's messages are sent in staging order");
        }
        headers = Map.copyOf(headers);
    }

    static Draft of(String name, Object payload, boolean published) {
        return new Draft(
                name, payload, Message.JSON, Map.of(), null, null, 0, null, null, published, null, null, false);
    }

    /** What raw bytes are. By default {@code application/json}, in which case staging checks that they are JSON. */
    public Draft withContentType(String value) {
        return copy(copy -> copy.contentType = value);
    }

    /** Adds a header, which handlers see and destinations send on. */
    public Draft withHeader(String name, String value) {
        var more = new HashMap<>(headers);
        more.put(name, value);
        return copy(copy -> copy.headers = more);
    }

    /** Messages of one queue and key are delivered in order. */
    public Draft withKey(String value) {
        return copy(copy -> copy.key = requireNonNull(value, "The key is null"));
    }

    /** Staging this key again in this queue or topic, within the retention, stages nothing and returns the first id. */
    public Draft withDedupeKey(String value) {
        return copy(copy -> copy.dedupeKey = requireNonNull(value, "The dedupe key is null"));
    }

    /** A higher priority goes first. The default is 0. */
    public Draft withPriority(int value) {
        return copy(copy -> copy.priority = value);
    }

    /** Not delivered before this time. */
    public Draft withDeliverAt(Instant value) {
        return copy(copy -> {
            copy.deliverAt = requireNonNull(value, "The delivery time is null");
            copy.delay = null;
        });
    }

    /** Not delivered until this long after staging, by the database's clock. */
    public Draft withDelay(Duration value) {
        return copy(copy -> {
            copy.deliverAt = null;
            copy.delay = requireNonNull(value, "The delay is null");
        });
    }

    /** The customer that the message belongs to. Handlers see it; subscriptions, filters and erasure select by it. */
    public Draft withTenant(String value) {
        return copy(copy -> copy.tenant = requireNonNull(value, "The tenant is null"));
    }

    /**
     * Withdraws the waiting message that has this key in the same queue or topic, which moves a reminder or debounces
     * work. If the earlier message is being delivered or has been, this one is delivered as well. {@link
     * Outbox#cancel(java.sql.Connection, OutboxQueue, String)} takes the same key.
     */
    public Draft withReplaceKey(String value) {
        return copy(copy -> copy.replaceKey = requireNonNull(value, "The replace key is null"));
    }

    /** With a replace key, keeps the due time of the replaced message, so that steady edits cannot put it off for ever. */
    public Draft withKeepDue(boolean value) {
        return copy(copy -> copy.keepDue = value);
    }

    /** Leaves out the payload and headers, which may be private. */
    @Override
    public String toString() {
        return "draft for " + queue;
    }

    private Draft copy(Consumer<Options> change) {
        var o = new Options(this);
        change.accept(o);
        return new Draft(
                queue,
                payload,
                o.contentType,
                o.headers,
                o.key,
                o.dedupeKey,
                o.priority,
                o.deliverAt,
                o.delay,
                published,
                o.tenant,
                o.replaceKey,
                o.keepDue);
    }

    private static final class Options {
        String contentType;
        Map<String, String> headers;

        @Nullable
        String key;

        @Nullable
        String dedupeKey;

        int priority;

        @Nullable
        Instant deliverAt;

        @Nullable
        Duration delay;

        @Nullable
        String tenant;

        @Nullable
        String replaceKey;

        boolean keepDue;

        Options(Draft of) {
            contentType = of.contentType;
            headers = of.headers;
            key = of.key;
            dedupeKey = of.dedupeKey;
            priority = of.priority;
            deliverAt = of.deliverAt;
            delay = of.delay;
            tenant = of.tenant;
            replaceKey = of.replaceKey;
            keepDue = of.keepDue;
        }
    }
}
