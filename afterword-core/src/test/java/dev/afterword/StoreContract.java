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
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. A frozen or dead relay is played by a claim that the test holds. */
abstract class StoreContract extends AdminContract {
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
    void retryWaitsForItsBackoffWhichRetryAfterCanShorten() {
        List<UUID> ids = stage(2);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(
                new Settlement(claim, List.of(), List.of(failed(claim, 0, HOUR), failed(claim, 1, Duration.ZERO)))));

        assertThat(claimOne(claims).items()).singleElement().satisfies(item -> {
            assertThat(item.message().id()).isEqualTo(ids.get(1));
            assertThat(item.message().attempt()).isEqualTo(2);
        });
        assertThat(claim(claims(HOUR), 10, 1 << 20)).isEmpty();
        assertThat(stored(ids.get(0)).lastStatusCode()).isEqualTo(503);
        assertThat(stored(ids.get(0)).error()).isEqualTo("busy: later");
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

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void relayThatLostItsLeaseChangesNothing(boolean otherHasFinished) {
        List<UUID> ids = stage(2);
        Claims frozen = claims(SHORT_LEASE);
        Claim stale = claimOne(frozen);
        Claims other = claims(SHORT_LEASE);
        Claim current = claimOne(other);

        assertThat(current.items()).extracting(item -> item.message().attempt()).containsExactly(1, 1);
        List<Settlement> delivered = List.of(new Settlement(current, current.items(), List.of()));
        if (otherHasFinished) {
            assertThat(other.settle(delivered)).isEmpty();
        }

        assertThat(frozen.renew(List.of(stale))).containsExactly(stale.id());
        assertThat(frozen.settle(
                        List.of(new Settlement(stale, List.of(stale.items().get(0)), List.of(failed(stale, 1, null))))))
                .containsExactly(stale.id());
        if (!otherHasFinished) {
            assertThat(count("completed") + count("failed")).isZero();
            assertThat(other.settle(delivered)).isEmpty();
        }
        assertThat(count("completed")).isEqualTo(2);
        assertThat(stored(ids.get(1))).extracting("attempts", "error").containsExactly(1, null);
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
    void unreachableDestinationAndShutdownSpendNoAttempt() {
        List<UUID> ids = stage(3);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(
                claim,
                List.of(),
                List.of(
                        new Settlement.Postponed(claim.items().subList(0, 1)),
                        new Settlement.Returned(claim.items().subList(1, 3))))));

        assertThat(count("pending")).isEqualTo(3);
        var next = new ArrayList<Message<byte[]>>();
        await().until(() -> {
            claim(claims, 1, 1 << 20)
                    .forEach(again -> next.add(again.items().get(0).message()));
            return next.size() == 3;
        });
        assertThat(next).extracting(Message::id).containsExactly(ids.get(1), ids.get(2), ids.get(0));
        assertThat(next).extracting(Message::attempt).containsOnly(1);
    }

    @Test
    void messageThatKeepsKillingItsRelayEndsAloneAsADeadLetter() {
        UUID killer = stage(5).get(2);
        var sizes = new ArrayList<Integer>();
        await().until(() -> {
            Claims relay = claims(SHORT_LEASE);
            for (Claim claim : claim(relay, 10, 1 << 20)) {
                if (claim.items().stream().anyMatch(item -> item.message().id().equals(killer))) {
                    sizes.add(claim.items().size());
                } else {
                    relay.settle(List.of(new Settlement(claim, claim.items(), List.of())));
                }
            }
            return count("failed") + count("completed") == 5;
        });

        assertThat(sizes).containsExactly(5, 5, 5, 1, 1, 1);
        assertThat(count("completed")).isEqualTo(4);
        assertThat(stored(killer).error()).contains("Three relays in a row");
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
    void claimIsBoundedByCountAndByBytes() {
        stage(50);
        assertThat(claim(claims(HOUR), 7, 1 << 20).stream()
                        .mapToInt(claim -> claim.items().size())
                        .sum())
                .isEqualTo(7);
        drain();

        var text = OutboxQueue.of(NUMBERS.name(), String.class);
        stage(Collections.nCopies(20, text.message("a".repeat(400_000))));
        assertThat(claim(claims(HOUR), 20, 1 << 20).stream()
                        .mapToInt(claim -> claim.items().size())
                        .sum())
                .isBetween(2, 3);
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
