package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every store must do. A frozen or dead relay is played by a claim that the test holds. */
abstract class StoreContract extends StoreHarness {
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

    @Test
    void relayThatLostItsLeaseChangesNothing() {
        List<UUID> ids = stage(2);
        Claims frozen = claims(SHORT_LEASE);
        Claim stale = claimOne(frozen);
        Claims other = claims(SHORT_LEASE);
        Claim current = claimOne(other);

        assertThat(current.items()).extracting(item -> item.message().attempt()).containsExactly(1, 1);
        assertThat(frozen.renew(List.of(stale))).containsExactly(stale.id());
        assertThat(frozen.settle(
                        List.of(new Settlement(stale, List.of(stale.items().get(0)), List.of(failed(stale, 1, null))))))
                .containsExactly(stale.id());
        assertThat(count("completed") + count("failed")).isZero();
        assertThat(other.settle(List.of(new Settlement(current, current.items(), List.of()))))
                .isEmpty();
        assertThat(count("completed")).isEqualTo(2);
        assertThat(stored(ids.get(1)).attempts()).isEqualTo(1);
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

    @Test
    void deadLettersAreListedInPagesAndGroupedByCause() {
        List<UUID> ids = kill(5);
        var listed = new ArrayList<UUID>();
        String next = null;
        do {
            StoredMessage.Page page = admin.dead(Selection.deadLetters(), next, 2);
            page.messages().forEach(message -> listed.add(message.id()));
            next = page.next();
        } while (next != null);

        assertThat(listed).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(admin.causes(Selection.deadLetters())).singleElement().satisfies(cause -> {
            assertThat(cause.cause()).isEqualTo("503");
            assertThat(cause.count()).isEqualTo(5);
            assertThat(cause.example()).isEqualTo("busy: later");
        });
        assertThat(admin.dead(Selection.deadLetters().withCause("503"), null, 9).messages())
                .hasSize(5);
        assertThat(admin.dead(Selection.deadLetters().withCause("500"), null, 9).messages())
                .isEmpty();
    }

    @Test
    void replayKeepsTheIdStartsTheAttemptsAgainAndSaysSo() {
        List<UUID> ids = kill(2);
        assertThat(admin.replay(Selection.deadLetters().withId(ids.get(1)), Replay.DEFAULT)
                        .messages())
                .isOne();
        assertThat(drain())
                .extracting(Message::id, Message::attempt, Message::replayed)
                .containsExactly(tuple(ids.get(1), 1, true));

        assertThat(admin.replay(Selection.sentMessages().inQueue(NUMBERS.name()), Replay.DEFAULT)
                        .messages())
                .isOne();
        assertThat(drain())
                .singleElement()
                .matches(message -> message.replayed() && message.id().equals(ids.get(1)));
        assertThat(count("failed")).isOne();
    }

    @Test
    void twoReplaysAtOnceSendEachDeadLetterOnce() {
        kill(10);
        var replays = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> admin.replay(Selection.deadLetters(), Replay.DEFAULT)
                                .messages(),
                        work -> new Thread(work).start()))
                .limit(2)
                .toList();

        assertThat(replays.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(10);
        assertThat(drain()).hasSize(10);
    }

    @Test
    void replayAsNewStagesACopyAndGivesTheDeadLetterUp() {
        UUID id = kill(1).get(0);
        List<UUID> copies = admin.replay(Selection.deadLetters(), Replay.DEFAULT.asNew(true))
                .copies();

        assertThat(copies).hasSize(1).doesNotContain(id);
        assertThat(drain()).extracting(Message::id).isEqualTo(copies);
        assertThat(admin.status().dead()).isZero();
        admin.replay(Selection.sentMessages(), Replay.DEFAULT.asNew(true));
        assertThat(drain()).extracting(Message::payload).containsExactly(0);
        assertThat(count("completed")).isEqualTo(2);
    }

    @Test
    void discardTakesOnlyDeadLetters() {
        kill(2);
        UUID waiting = stage(1).get(0);

        assertThat(admin.discard(Selection.deadLetters().withId(waiting)).skipped())
                .containsKey(waiting);
        assertThat(admin.discard(Selection.deadLetters()).messages()).isEqualTo(2);
        assertThat(admin.status().dead()).isZero();
        assertThat(drain()).extracting(Message::id).containsExactly(waiting);
    }

    @Test
    void pruneArchivesAndDeletesOnlyWhatWasSent() {
        kill(1);
        List<UUID> sent = stage(3);
        drain();
        stage(1);
        var archived = new ArrayList<Message<byte[]>>();

        assertThat(admin.prune(HOUR, null)).isZero();
        assertThatThrownBy(() -> admin.prune(Duration.ZERO, batch -> {
                    throw new IOException("full");
                }))
                .hasMessageContaining("full");
        assertThat(admin.prune(Duration.ZERO, archived::addAll)).isEqualTo(3);
        assertThat(archived).extracting(Message::id).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(db.column("select status::text from " + messages())).containsExactlyInAnyOrder("failed", "pending");
    }

    @Test
    void lagCountsWaitingClaimedAndRetryingMessagesButNoDeadLetter() {
        kill(1);
        assertThat(admin.status().lag()).isZero();
        stage(2);
        await().until(() -> admin.status().lag().toMillis() > 300);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        assertThat(admin.status().lag()).isGreaterThan(Duration.ofMillis(300));
        claims.settle(List.of(new Settlement(claim, List.of(claim.items().get(1)), List.of(failed(claim, 0, HOUR)))));

        Status.QueueStatus queue = admin.status().queue(NUMBERS.name()).orElseThrow();
        assertThat(queue.lag()).isGreaterThan(Duration.ofMillis(300));
        assertThat(List.of(queue.backlog(), queue.dead(), queue.sentLastMinute()))
                .containsOnly(1L);
    }

    @Test
    void pausedQueueWaitsUntilItIsResumed() {
        outbox.migrate();
        stage(1);
        admin.pause(NUMBERS.name());
        assertThat(drain()).isEmpty();
        admin.resume(NUMBERS.name());
        assertThat(drain()).hasSize(1);
    }
}
