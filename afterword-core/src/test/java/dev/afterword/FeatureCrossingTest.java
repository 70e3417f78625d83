package dev.afterword;

import static dev.afterword.AdminFixture.SENT;
import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.log.LogStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics, timers, replay, erasure and pruning keep their promises where they meet each other. */
class FeatureCrossingTest {
    private static final Topic<Integer> PAID = Topic.of("paid", Integer.class);
    private static final Topic<Integer> SHIPPED = Topic.of("shipped", Integer.class);
    private static final Subscription TO_PAID = Subscription.of(NUMBERS, PAID);
    private static final Subscription TO_ALL_PAID = TO_PAID.withSince(Instant.EPOCH);

    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    @Test
    void erasingSeveralBatchesOfALaneLetsTheRestGoOn() {
        var ids = new ArrayList<UUID>();
        for (int n = 0; n < 3; n++) {
            ids.add(a.keyed("k", n));
            seal();
        }

        admin.erase(Erasure.ofIds(ids.subList(0, 2)));

        assertThat(drain()).containsExactly(2);
    }

    @Test
    void copiesOfOneKeyStayInOrderAcrossTopics() {
        f.outbox.subscribe(Subscription.of(NUMBERS.name(), "*"));
        for (int n = 0; n < 4; n++) {
            publish((n % 2 == 0 ? PAID : SHIPPED).message(n).withKey("k"));
        }
        drain();

        admin.replay(SENT.inQueue(NUMBERS.name()), Replay.DEFAULT.asNew(true));

        assertThat(claimTwo()).containsExactly("0", "1");
    }

    @Test
    void subscriptionsThatCatchUpTogetherKeepAKeyInOrder() {
        for (int n = 0; n < 4; n++) {
            publish((n % 2 == 0 ? PAID : SHIPPED).message(n).withKey("k"));
        }
        seal();

        f.outbox.subscribe(TO_ALL_PAID);
        f.outbox.subscribe(Subscription.of(NUMBERS, SHIPPED).withSince(Instant.EPOCH));

        assertThat(claimTwo()).containsExactly("0", "1");
    }

    @Test
    void catchingUpIncludesAWriterThatWasStillOpen() throws SQLException {
        Connection writer = f.db.begin();
        f.outbox.publish(writer, PAID, 1);
        publish(PAID.message(2));

        f.outbox.subscribe(TO_ALL_PAID);
        writer.commit();

        assertThat(drain()).containsExactlyInAnyOrder(1, 2);
    }

    @Test
    void pruningSparesWhatASubscriberHasYetToCatchUpWith() {
        f.outbox.subscribe(TO_ALL_PAID);
        publish(PAID.message(1));
        seal();

        admin.prune(Duration.ZERO, null);

        assertThat(drain()).containsExactly(1);
    }

    @Test
    void subscribingAgainDoesNotCatchUpAgain() {
        f.outbox.subscribe(Subscription.of("slow", "paid"));
        publish(PAID.message(1));
        f.outbox.subscribe(TO_PAID);
        f.outbox.subscribe(TO_ALL_PAID);
        assertThat(drain()).containsExactly(1);
        admin.prune(Duration.ZERO, null);

        f.outbox.subscribe(TO_ALL_PAID);

        assertThat(drain()).isEmpty();
    }

    @Test
    void cancellingAtOneSubscriberSparesOneThatCatchesUp() {
        f.outbox.subscribe(Subscription.of("other", "paid"));
        publish(PAID.message(1));
        UUID withdrawn = publish(PAID.message(2));
        f.outbox.inTransaction(tx -> f.outbox.cancel(tx, withdrawn));
        f.outbox.subscribe(TO_ALL_PAID);

        admin.cancel(Selection.waitingMessages().inQueue("other"));

        assertThat(drain()).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void erasingAQueueTakesAccountOfASubscriberThatCatchesUp(boolean erasesThatSubscriber) {
        f.outbox.subscribe(Subscription.of("other", "paid"));
        f.outbox.subscribe(TO_ALL_PAID);
        publish(PAID.message(1));
        seal();
        String queue = erasesThatSubscriber ? NUMBERS.name() : "other";

        assertThatThrownBy(() -> f.db.execute("select afterword.erase(queue => ?)", queue))
                .hasStackTraceContaining("Try again");
        admin.erase(Erasure.ofQueue(queue));

        assertThat(drain()).isEqualTo(erasesThatSubscriber ? List.of() : List.of(1));
    }

    @Test
    void operatorsCancelDoesNotWaitForATransactionThatCancelsToo() throws SQLException {
        UUID id = f.stage(NUMBERS.message(1).withDedupeKey("d"));
        f.stage(NUMBERS.message(2));
        Connection tx = f.db.begin();
        f.outbox.cancel(tx, id);

        assertThat(admin.cancel(Selection.waitingMessages().inQueue(NUMBERS.name()))
                        .messages())
                .isOne();

        tx.rollback();
        assertThat(drain()).containsExactly(1);
    }

    @Test
    void replacingADeliveredMessageDoesNotHoldUpPruning() throws SQLException {
        f.stage(NUMBERS.message(1).withReplaceKey("k"));
        drain();
        f.outbox.stage(f.db.begin(), NUMBERS.message(2).withReplaceKey("k"));

        admin.prune(Duration.ZERO, null);

        assertThat(f.db.count("select count(*) from afterword.retained")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fixedSnapshotDoesNotCancelWhatWasHastenedAndDelivered(boolean hastenedBefore) throws SQLException {
        UUID id = f.stage(NUMBERS.message(1).withDelay(Duration.ofDays(1)));
        if (hastenedBefore) {
            admin.hasten(null, true, false);
        }
        Connection tx = f.db.begin();
        try (var statement = tx.createStatement()) {
            statement.execute("set transaction isolation level repeatable read; select 1");
        }
        if (!hastenedBefore) {
            admin.hasten(null, true, false);
        }
        assertThat(drain()).containsExactly(1);

        assertThatThrownBy(() -> f.outbox.cancel(tx, id)).hasStackTraceContaining("could not serialize");
    }

    private UUID publish(Draft draft) {
        return f.outbox.fromTransaction(tx -> f.outbox.publish(tx, draft));
    }

    private void seal() {
        f.db.execute("select afterword.seal(1000)");
    }

    /** A larger claim would merge the batches of a lane, and so hide that they overlap. */
    private List<String> claimTwo() {
        var database = new Database(f.db.dataSource(), Database.DEFAULT_SCHEMA);
        return StoreHarness.claim(new LogStore(database).claims(database, StoreHarness.HOUR), 2, 1 << 20).stream()
                .flatMap(claim -> claim.items().stream())
                .map(item -> new String(item.message().payload(), UTF_8))
                .toList();
    }

    private List<Integer> drain() {
        return a.drain().stream().map(Message::payload).toList();
    }
}
