package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What every store in a database must do, seen through the outbox and its relays. */
abstract class StoreContract extends AdminContract implements ClaimsContract {
    @Override
    public Attempts attempts(UUID id) {
        return new Attempts(
                stored(id).attempts(), stored(id).lastStatusCode(), stored(id).error());
    }

    @Test
    void messageExistsOnlyIfItsTransactionCommits() throws SQLException {
        Connection tx = db.begin();
        outbox.stage(tx, NUMBERS, 1);
        tx.rollback();
        UUID id = outbox.stage(tx, NUMBERS, 2);
        assertThat(drain()).isEmpty();
        tx.commit();

        assertThat(id.version()).isEqualTo(7);
        assertThat(drain()).singleElement().satisfies(message -> {
            assertThat(message.id()).isEqualTo(id);
            assertThat(message.payload()).isEqualTo(2);
            assertThat(message.attempt()).isEqualTo(1);
            assertThat(message.replayed()).isFalse();
        });
        assertThat(drain()).isEmpty();
    }

    @Test
    void slowCommitIsDeliveredAfterLaterOnesHavePassed() throws SQLException {
        Connection slow = db.begin();
        outbox.stage(slow, NUMBERS, -1);
        var received = new CopyOnWriteArrayList<Integer>();
        start(outbox, RouteOptions.DEFAULT, message -> received.add(message.payload()));
        stage(1);
        await().pollDelay(Duration.ofSeconds(1)).until(() -> received.equals(List.of(0)));
        slow.commit();

        await().until(() -> received.equals(List.of(0, -1)));
    }

    @Test
    void severalRelaysDeliverEachMessageOnceWhateverThePoolsIsolation() {
        stage(5000);
        var received = new ConcurrentLinkedQueue<Integer>();
        Outbox strict = outbox(db.pool(config -> config.setTransactionIsolation("TRANSACTION_SERIALIZABLE")));
        for (int i = 0; i < 3; i++) {
            start(strict, RouteOptions.DEFAULT, message -> received.add(message.payload()));
        }

        awaitCount("completed", 5000);
        assertThat(received.stream().sorted()).isEqualTo(range(0, 5000));
    }

    @Test
    void higherPriorityGoesFirstAndThenTheOldest() {
        stage(range(0, 90).stream()
                .map(n -> NUMBERS.message(n).withPriority(n % 3 * 7))
                .toList());

        assertThat(drain())
                .extracting(Message::payload)
                .isEqualTo(range(0, 90).stream()
                        .sorted(Comparator.comparing(n -> -(n % 3)))
                        .toList());
    }

    @Test
    void failuresAreRetriedAndEndAsADeadLetterWithTheLastAnswer() {
        UUID id = stage(1).get(0);
        var attempts = new CopyOnWriteArrayList<Integer>();
        start(outbox, Fixture.retry(3), message -> {
            attempts.add(message.attempt());
            throw new IllegalStateException("no " + message.attempt());
        });

        awaitCount("failed", 1);
        assertThat(attempts).containsExactly(1, 2, 3);
        assertThat(stored(id).attempts()).isEqualTo(3);
        assertThat(stored(id).error()).endsWith("no 3");
    }

    @Test
    void hasteningEndsEveryBackoffHoweverLong() {
        stage(2);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(
                claim, List.of(), List.of(failed(claim, 0, HOUR), failed(claim, 1, HOUR.multipliedBy(5))))));

        assertThat(admin.hasten("other")).isZero();
        assertThat(admin.hasten(NUMBERS.name())).isEqualTo(2);
        assertThat(drain()).extracting(Message::attempt).containsExactly(2, 2);
    }

    @Test
    void renewedLeaseKeepsASlowMessageFromOtherRelays() {
        stage(1);
        var starts = new AtomicInteger();
        for (int i = 0; i < 2; i++) {
            db.closing(outbox.relay()
                    .lease(Duration.ofSeconds(3))
                    .route(NUMBERS, message -> {
                        starts.incrementAndGet();
                        Thread.sleep(4500);
                    })
                    .start());
        }

        awaitCount("completed", 1);
        assertThat(starts).hasValue(1);
    }

    @Test
    void expiredLeaseOfAQueueThatIsNotServedIsLeftAlone() {
        UUID id = stage(1).get(0);
        claimOne(claims(SHORT_LEASE));
        var other = OutboxQueue.of("other", Integer.class);
        await().pollDelay(SHORT_LEASE)
                .until(() -> outbox.relay()
                                .lease(SHORT_LEASE)
                                .route(other, message -> {})
                                .drain()
                                .delivered()
                        == 0);

        assertThat(stored(id).error()).isNull();
        var everything = OutboxQueue.of("*", Integer.class);
        assertThat(outbox.relay()
                        .lease(SHORT_LEASE)
                        .route(everything, message -> {})
                        .drain())
                .isEqualTo(new Relay.Drained(1, 0, 0));
        assertThat(stored(id).attempts()).isOne();
    }

    @Test
    void drainCountsWhatItDidAndWaitsForNoRetry() {
        stage(6);
        Handler<Integer> handler = message -> {
            if (message.payload() == 0) {
                throw new RejectedException("never");
            } else if (message.payload() < 3) {
                throw new IllegalStateException("later");
            }
        };

        assertThat(outbox.relay()
                        .route(Route.to(NUMBERS, handler).with(SLOW_RETRY))
                        .drain())
                .isEqualTo(new Relay.Drained(3, 2, 1));
    }
}
