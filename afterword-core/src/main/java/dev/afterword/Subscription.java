package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Says that a queue gets the messages published to some topics. It is stored in the database, so the queue keeps
 * getting them while no relay runs. A message that matches several of a queue's subscriptions reaches it once.
 *
 * @param pattern a topic's name, in which {@code *} stands for any text
 * @param tenant if not null, the queue gets only the messages that name this tenant
 * @param since if not null, the queue also gets the retained messages that were published from this time on
 */
public record Subscription(
        String queue,
        String pattern,
        @Nullable String tenant,
        @Nullable Instant since) {

    public Subscription {
        Limits.checkQueue(queue);
        Limits.checkInLog(queue);
        Limits.checkTopicPattern(pattern);
        Limits.checkTenant(tenant);
    }

    public static Subscription of(String queue, String pattern) {
        return new Subscription(queue, pattern, null, null);
    }

    public static Subscription of(OutboxQueue<?> queue, Topic<?> topic) {
        return of(queue.name(), topic.name());
    }

    public Subscription withTenant(String value) {
        return new Subscription(queue, pattern, requireNonNull(value, "The tenant is null"), since);
    }

    public Subscription withSince(Instant value) {
        return new Subscription(queue, pattern, tenant, requireNonNull(value, "The time is null"));
    }
}
