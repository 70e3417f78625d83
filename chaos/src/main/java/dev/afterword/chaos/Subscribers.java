package dev.afterword.chaos;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Subscription;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Random;

/** The subscribers of a run: two that stay throughout, and visitors that subscribe for a moment and leave again. */
final class Subscribers {
    static final OutboxQueue<Event> ALL = OutboxQueue.of("subscriber.*", Event.class);
    static final String EVERYTHING = "subscriber.everything";
    static final String ONE_TENANT = "subscriber.one-tenant";
    static final String TENANT = Event.TENANTS.get(0);

    private static final String PATTERN = "event.*";

    private final Outbox outbox;
    private final Progress progress;
    private final Random random;
    private int visitors;

    /** Subscribes the two that stay. One has two patterns that match the same messages. */
    Subscribers(Outbox outbox, Progress progress, long seed) {
        this.outbox = outbox;
        this.progress = progress;
        random = new Random(seed);
        outbox.subscribe(Subscription.of(EVERYTHING, PATTERN));
        outbox.subscribe(Subscription.of(EVERYTHING, Event.TOPICS.get(0).name()));
        outbox.subscribe(Subscription.of(ONE_TENANT, PATTERN).withTenant(TENANT));
    }

    /** One visit from start to end, whatever faults come between. Every other visitor catches up first. */
    void visit() throws InterruptedException {
        String queue = "subscriber.visitor-" + ++visitors;
        var subscription = Subscription.of(queue, PATTERN);
        boolean catchesUp = visitors % 2 == 0;
        Retries.untilDone(() -> outbox.subscribe(
                catchesUp ? subscription.withSince(Instant.now().minusSeconds(1)) : subscription));
        long subscribedAt = progress.nextSerial();
        Thread.sleep(300 + random.nextInt(1500));
        Retries.untilDone(() -> leave(queue, subscription, subscribedAt));
        long leftAt = progress.nextSerial();
        Retries.untilDone(() -> outbox.inTransaction(tx -> Ledger.departure(tx, queue, leftAt)));
        Thread.sleep(random.nextInt(500));
    }

    private void leave(String queue, Subscription subscription, long subscribedAt) throws SQLException {
        outbox.inTransaction(tx -> {
            var before = tx.setSavepoint();
            Ledger.oweToVisitor(tx, queue, subscribedAt);
            // An earlier try may have committed without our hearing of it, and nothing since then is owed.
            if (!outbox.unsubscribe(tx, subscription)) {
                tx.rollback(before);
            }
        });
    }
}
