package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replacing and cancelling are part of the business transaction, and say truthfully whether they were in time. */
class TimerTest {
    private static final Duration TOMORROW = Duration.ofDays(1);

    @RegisterExtension
    final Fixture f = new Fixture();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replaceKeyLeavesOnlyTheLastMessage(boolean sealedBetween) {
        for (int n = 0; n < 3; n++) {
            f.stage(NUMBERS.message(n).withReplaceKey("reindex"));
            if (sealedBetween) {
                seal();
            }
        }
        f.stage(NUMBERS.message(9).withReplaceKey("other"));

        assertThat(drain()).containsExactlyInAnyOrder(2, 9);
        assertThat(f.db.count("select count(*) from afterword.batch")).isZero();
    }

    @Test
    void replaceKeyHoldsWithinOneCall() {
        f.stage(40, n -> NUMBERS.message(n).withReplaceKey("k" + n % 2));

        assertThat(drain()).containsExactlyInAnyOrder(38, 39);
    }

    @Test
    void editIsNotDroppedWhileTheEarlierOneIsInFlightOrDelivered() throws InterruptedException {
        var entered = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        var received = new ConcurrentLinkedQueue<Integer>();
        f.start(RouteOptions.DEFAULT, message -> {
            entered.countDown();
            release.await();
            received.add(message.payload());
        });
        UUID first = f.stage(NUMBERS.message(1).withReplaceKey("k"));
        entered.await();

        assertThat(cancel(first)).isFalse();
        f.stage(NUMBERS.message(2).withReplaceKey("k"));
        release.countDown();
        f.awaitCount("completed", 2);
        assertThat(cancel("k")).isFalse();
        f.stage(NUMBERS.message(3).withReplaceKey("k"));

        await().untilAsserted(() -> assertThat(received).containsExactlyInAnyOrder(1, 2, 3));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void keepDueStopsEditsFromPuttingItOff(int inOneCall) {
        f.stage(NUMBERS.message(0)
                .withReplaceKey("k")
                .withDeliverAt(Instant.now().minusSeconds(60)));

        f.stage(
                inOneCall,
                n -> NUMBERS.message(n + 1)
                        .withReplaceKey("k")
                        .withDelay(TOMORROW)
                        .withKeepDue(true));
        assertThat(drain()).containsExactly(inOneCall);

        f.stage(NUMBERS.message(9).withReplaceKey("k").withDelay(TOMORROW).withKeepDue(true));
        assertThat(drain()).isEmpty();
    }

    @Test
    void cancelSaysWhetherOneWasWaiting() {
        f.db.execute(
                "select afterword.stage('numbers', '1', deliver_at => now() + interval '3 days', replace_key => 'k')");
        UUID other = f.stage(NUMBERS.message(2).withDelay(TOMORROW));
        seal();

        assertThat(f.db.column("select afterword.cancel('numbers', 'k')")).containsExactly(true);
        assertThat(cancel("k")).isFalse();
        assertThat(cancel("unknown")).isFalse();
        assertThat(cancel(other)).isTrue();
        assertThat(cancel(other)).isFalse();
        assertThat(cancel(UUID.randomUUID())).isFalse();

        assertThat(drain()).isEmpty();
        assertThat(cancel(other)).isFalse();
        assertThat(f.db.count("select count(*) from afterword.batch")).isZero();
        assertThat(f.db.count("select count(*) from afterword.withdrawal")).isZero();
    }

    @Test
    void rollbackUndoesACancelAndAReplacement() throws SQLException {
        f.stage(NUMBERS.message(1).withReplaceKey("a"));
        f.stage(NUMBERS.message(2).withReplaceKey("b"));
        Connection tx = f.db.begin();

        assertThat(f.outbox.cancel(tx, NUMBERS, "a")).isTrue();
        f.outbox.stage(tx, NUMBERS.message(3).withReplaceKey("b"));
        tx.rollback();

        assertThat(drain()).containsExactlyInAnyOrder(1, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void openCancelHoldsBackOnlyItsOwnKeyUntilItEnds(boolean commits) throws SQLException {
        List<UUID> ids = f.stage(3, n -> NUMBERS.message(n).withKey("held"));
        f.stage(100, n -> NUMBERS.message(100 + n).withKey("k" + n));
        Connection tx = f.db.begin();
        assertThat(f.outbox.cancel(tx, ids.get(1))).isTrue();

        Collection<Integer> received = f.receive();
        await().until(() -> received.containsAll(range(100, 200)));
        assertThat(received).doesNotContain(1, 2);
        if (commits) {
            tx.commit();
        } else {
            tx.rollback();
        }

        await().untilAsserted(() -> assertThat(received.stream().filter(n -> n < 100))
                .isEqualTo(commits ? List.of(0, 2) : List.of(0, 1, 2)));
    }

    @Test
    void cancelledKeyedMessageDoesNotLetLaterOnesPassADeadLetter() {
        f.stage(NUMBERS.message(0).withKey("k"));
        f.outbox
                .relay()
                .route(NUMBERS, message -> {
                    throw new RejectedException("no");
                })
                .drain();
        UUID second = f.stage(NUMBERS.message(1).withKey("k"));
        drain();
        f.stage(NUMBERS.message(2).withKey("k"));
        drain();

        assertThat(cancel(second)).isTrue();

        assertThat(drain()).isEmpty();
    }

    @Test
    void cancelFreesTheDedupeKey() {
        cancel(f.stage(NUMBERS.message(1).withDedupeKey("d")));

        f.stage(NUMBERS.message(2).withDedupeKey("d"));

        assertThat(drain()).containsExactly(2);
    }

    @Test
    void publishedMessageIsCancelledAtAllSubscribersOrAtNone() {
        var topic = Topic.of("order.paid", Integer.class);
        Instant start = Instant.now().minusSeconds(60);
        f.outbox.subscribe(Subscription.of(NUMBERS, topic));
        f.outbox.subscribe(Subscription.of("idle", "*"));
        f.stage(topic.message(1).withReplaceKey("late"));
        assertThat(drain()).containsExactly(1);
        f.stage(topic.message(2).withReplaceKey("early"));

        assertThat(f.outbox.<Boolean, RuntimeException>fromTransaction(tx -> f.outbox.cancel(tx, topic, "late")))
                .isFalse();
        assertThat(f.outbox.<Boolean, RuntimeException>fromTransaction(tx -> f.outbox.cancel(tx, topic, "early")))
                .isTrue();

        assertThat(drain()).isEmpty();
        assertThat(drain(OutboxQueue.of("idle", Integer.class))).containsExactly(1);
        f.outbox.subscribe(Subscription.of("newcomer", "*").withSince(start));
        assertThat(drain(OutboxQueue.of("newcomer", Integer.class))).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void snapshotFromBeforeTheDeliveryFailsRatherThanLies(boolean sealedBefore) throws SQLException {
        UUID id = f.stage(NUMBERS.message(1));
        if (sealedBefore) {
            seal();
        }
        Connection tx = repeatableRead();
        assertThat(drain()).containsExactly(1);

        assertThatThrownBy(() -> f.outbox.cancel(tx, id)).hasMessageContaining("could not serialize");
    }

    @Test
    void fixedSnapshotCancelsWhatCannotHaveMoved() throws SQLException {
        UUID later = f.stage(NUMBERS.message(1).withDelay(TOMORROW));
        Connection tx = repeatableRead();
        UUID own = f.outbox.stage(tx, NUMBERS, 2);
        f.stage(NUMBERS.message(3));
        drain();

        assertThat(f.outbox.cancel(tx, later)).isTrue();
        assertThat(f.outbox.cancel(tx, own)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void cancelThatRacesARelayTellsTheTruth(long seed) throws SQLException {
        var random = new Random(seed);
        Collection<Integer> received = f.receive();
        var expected = new HashSet<Integer>();
        int cancelled = 0;
        Connection tx = f.db.begin();

        for (int round = 0; round < 40; round++) {
            int from = round * 10;
            var delay = Duration.ofMillis(random.nextInt(12));
            List<UUID> ids = f.stage(10, n -> NUMBERS.message(from + n).withDelay(delay));
            for (int n = 0; n < 10; n++) {
                boolean inTime = f.outbox.cancel(tx, ids.get(n));
                if (random.nextInt(4) == 0) {
                    tx.rollback();
                    inTime = false;
                } else {
                    tx.commit();
                }
                if (inTime) {
                    cancelled++;
                } else {
                    expected.add(from + n);
                }
            }
        }

        await().until(() -> f.db.count("select count(*) from afterword.batch") == 0
                && f.db.count("select count(*) from afterword.unsealed") == 0);
        assertThat(cancelled).isPositive();
        assertThat(received).containsExactlyInAnyOrderElementsOf(expected);
    }

    private Connection repeatableRead() throws SQLException {
        Connection tx = f.db.begin();
        TestDatabase.execute(tx, "set transaction isolation level repeatable read");
        TestDatabase.execute(tx, "select 1");
        return tx;
    }

    private boolean cancel(String replaceKey) {
        return f.outbox.fromTransaction(tx -> f.outbox.cancel(tx, NUMBERS, replaceKey));
    }

    private boolean cancel(UUID id) {
        return f.outbox.fromTransaction(tx -> f.outbox.cancel(tx, id));
    }

    private void seal() {
        f.db.execute("select afterword.seal(1000)");
    }

    private List<Integer> drain() {
        return drain(NUMBERS);
    }

    private List<Integer> drain(OutboxQueue<Integer> queue) {
        var received = new ConcurrentLinkedQueue<Integer>();
        f.outbox
                .relay()
                .route(queue, message -> received.add(message.payload()))
                .drain();
        return new ArrayList<>(received);
    }
}
