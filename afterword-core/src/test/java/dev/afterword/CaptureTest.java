package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;

class CaptureTest {
    @RegisterExtension
    final CaptureFixture f = new CaptureFixture(new TestDatabase());

    @Test
    void rowBecomesAMessageEvenIfItsTransactionDeletesIt() throws SQLException {
        f.start(f.capture);
        var id = UUID.randomUUID();
        Connection tx = f.db.begin();
        TestDatabase.execute(tx, "insert into outboxevent (payload) values ('0')");
        tx.rollback();
        TestDatabase.execute(tx, "insert into outboxevent values (?, 'Order', '42', 'Päid', '{\"a\": \"é\"}')", id);
        TestDatabase.execute(tx, "update outboxevent set type = 'other'; delete from outboxevent");
        tx.commit();

        f.log.awaitCount("completed", 1);
        assertThat(f.payloads()).containsExactly("{\"a\": \"é\"}");
        assertThat(f.received).singleElement().satisfies(message -> {
            assertThat(message.id()).isEqualTo(id);
            assertThat(message.queue()).isEqualTo("Order");
            assertThat(message.key()).isEqualTo("42");
            assertThat(message.headers()).isEqualTo(Map.of("type", "Päid"));
            assertThat(message.contentType()).isEqualTo(Message.JSON);
        });
    }

    @Test
    void messagesGoInCommitOrder() throws SQLException {
        f.start(f.capture);
        Connection earlier = f.db.begin();
        TestDatabase.execute(earlier, "insert into outboxevent (aggregateid, payload) values ('k', '2')");
        f.insert(0, 2);
        earlier.commit();

        f.awaitNumbers(0, 3);
    }

    @Test
    void existingRowsComeFirstWithNoGapOrRepeatUnderWrites() {
        f.insert(0, 9000);
        var stop = new AtomicBoolean();
        var writer = CompletableFuture.supplyAsync(
                () -> {
                    int next = 9000;
                    while (!stop.get()) {
                        f.insert(next, ++next);
                        LockSupport.parkNanos(1_000_000);
                    }
                    return next;
                },
                work -> new Thread(work).start());
        f.start(f.capture);
        await().until(() -> !f.received.isEmpty());
        stop.set(true);

        f.awaitNumbers(0, writer.join());
    }

    @Test
    void resetSequenceIsRepairedBeforeRowsAreAppended() {
        f.start(f.capture);
        f.insert(0, 10);
        f.log.awaitCount("completed", 10);
        f.outbox.admin().prune(Duration.ZERO, null);
        f.db.execute("alter sequence afterword.log_seq restart");
        f.insert(10, 15);
        f.awaitNumbers(0, 15);
    }

    @Test
    void existingRowsCanBeDeclined() {
        f.insert(0, 3);
        f.start(f.capture.withExistingRows(false));
        f.insert(3, 5);

        f.awaitNumbers(3, 5);
    }

    @Test
    void columnsCanBeRemappedAndAnyIdGivesTheSameUuidFromSnapshotAndStream() {
        f.db.execute("""
                create table "Events" (n bigint, "Topic" text, urgent boolean, body bytea) partition by hash (n);
                create table events_0 partition of "Events" for values with (modulus 1, remainder 0)
                """);
        String insert = "insert into \"Events\" values (?, 'files', true, '\\x00ff')";
        f.db.execute(insert, 7);
        f.start(Capture.of(f.db.url(), "Events")
                .withIdColumn("n")
                .withQueueColumn("topic")
                .withKeyColumn("urgent")
                .withTypeColumn(null)
                .withPayloadColumn("body"));
        f.db.execute(insert, 7);
        f.db.execute(insert, 8);

        f.log.awaitCount("completed", 3);
        List<UUID> ids = f.received.stream().map(Message::id).toList();
        assertThat(ids.get(0)).isEqualTo(ids.get(1)).isNotEqualTo(ids.get(2));
        assertThat(f.received).allSatisfy(message -> {
            assertThat(message.payload()).containsExactly(0, 0xff);
            assertThat(message.key()).isEqualTo("t");
            assertThat(message.headers()).isEmpty();
            assertThat(message.contentType()).isEqualTo("application/octet-stream");
        });
    }

    @Test
    void malformedRowBlocksItsKeyUntilItIsDiscarded() {
        f.db.execute("alter table outboxevent alter payload type text");
        f.start(f.capture);
        f.db.execute("insert into outboxevent (aggregateid, payload) values ('k', '0'), ('k', '{'), ('k', '1')");

        await().until(() -> f.outbox
                .admin()
                .status()
                .queue("numbers")
                .filter(queue -> queue.held() == 1)
                .isPresent());
        assertThat(f.payloads()).containsExactly("0");
        f.outbox.admin().discard(Selection.deadLetters());

        f.awaitNumbers(0, 2);
    }

    @Test
    void rowWithNoQueueIsADeadLetterThoughNoRouteOfTheUserServesIt() {
        f.db.execute(
                "insert into outboxevent (aggregatetype, payload) values (null, '0'), ('Shop.Orders+Paid, Shop', '1')");

        Relay.Drained drained = f.outbox
                .relay()
                .capture(f.capture)
                .route(OutboxQueue.raw("Shop.*"), f.received::add)
                .drain();

        assertThat(f.payloads()).containsExactly("1");
        assertThat(drained.dead()).isOne();
    }

    @Test
    void malformedRowsBecomeDeadLettersThatStopNoOtherKey() {
        f.db.execute("alter table outboxevent alter payload type text");
        f.start(f.capture);
        f.db.execute("""
                insert into outboxevent (id, aggregatetype, aggregateid, type, payload) values
                    (null, 'numbers', 'k0', null, '10'),
                    (gen_random_uuid(), 'any*', 'k1', null, '11'),
                    (gen_random_uuid(), null, 'k2', null, '12'),
                    (gen_random_uuid(), 'numbers', repeat('k', 501), null, '13'),
                    (gen_random_uuid(), 'numbers', 'k3', e'a\\nb', '14'),
                    (gen_random_uuid(), 'numbers', 'k4', null, '{secret'),
                    (gen_random_uuid(), 'numbers', 'k5', null, null),
                    (gen_random_uuid(), 'numbers', 'k6', null, '"' || repeat('x', 8388608) || '"')
                """);
        f.insert(0, 2);

        f.awaitNumbers(0, 2);
        Admin admin = f.outbox.admin();
        await().until(() -> admin.status().dead() == 8);
        assertThat(admin.status().queue("capture.malformed").orElseThrow().dead())
                .isEqualTo(2);
        assertThat(String.join(
                        "\n",
                        admin.dead(Selection.deadLetters(), null, 10).messages().stream()
                                .map(StoredMessage::error)
                                .toList()))
                .contains("id is null", "'any*'", "aggregatetype is null", "length of the key", "control character")
                .contains("not JSON", "payload is null", "size of the payload")
                .doesNotContain("secret");

        assertThat(admin.replay(Selection.deadLetters().inQueue("capture.malformed"), Replay.DEFAULT)
                        .messages())
                .isEqualTo(2);
        f.log.awaitCount("completed", 4);
        assertThat(admin.discard(Selection.deadLetters()).messages()).isEqualTo(6);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(10);
    }

    @Test
    void transactionLargerThanTheHeapArrivesWholeAndOnceAcrossAKill() throws Exception {
        f.relay(f.capture).drain();
        String rows = ("k\t\"" + "x".repeat(20_000) + "\"\n").repeat(8000);
        Connection tx = f.db.begin();
        tx.unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("copy outboxevent (aggregateid, payload) from stdin", new StringReader(rows));
        tx.commit();

        try (var killed = ChildProcess.java(Capturing.class, f.db.url())) {
            await().until(() ->
                    killed.process().isAlive() && f.db.count("select last_value from afterword.log_seq") > 10);
        }
        try (var survivor = ChildProcess.java(Capturing.class, f.db.url())) {
            await().until(() -> f.db.count("select count(*) from afterword.log") > 0);
            assertThat(survivor.output()).doesNotContain("OutOfMemory");
        }
        assertThat(f.db.column("select count(*) || ' ' || count(distinct id) from afterword.log"))
                .containsExactly("8000 8000");
    }

    @Test
    void secondRelayStandsByAndTakesOver() {
        Relay first = f.start(f.capture);
        Relay second = f.start(f.capture);
        f.insert(0, 100);
        f.log.awaitCount("completed", 100);
        assertThat(second.health().ready()).isTrue();

        first.close();
        f.insert(100, 200);
        f.awaitNumbers(0, 200);
    }

    @Test
    void standbyTakesOverFromAFrozenRelayWhichThenRepeatsNothing() throws Exception {
        f.relay(f.capture).drain();
        var frozen = f.db.closing(ChildProcess.java(Capturing.class, f.db.url()));
        f.insert(0, 100);
        await().until(() -> f.db.count("select count(*) from afterword.log") == 100);
        frozen.signal("STOP");
        f.insert(100, 200);
        f.start(f.capture);
        await().atMost(Duration.ofMinutes(3)).until(() -> f.received.size() >= 200);
        frozen.signal("CONT");
        await().until(() -> f.db.count(
                        "select count(*) from pg_stat_activity where datname = current_database() and backend_type = 'walsender'")
                == 2);
        assertThat(frozen.output()).doesNotContain("is lost");
        f.insert(200, 201);
        f.awaitNumbers(0, 201);
    }

    @Test
    void brokenConnectionsLoseAndRepeatNothing() {
        Relay relay = f.start(f.capture);
        for (int round = 0; round < 3; round++) {
            f.insert(round * 500, round * 500 + 500);
            f.db.execute(
                    "select pg_terminate_backend(active_pid) from pg_replication_slots where slot_name = ?", f.slot);
            f.awaitNumbers(0, round * 500 + 500);
        }
        await().until(() -> relay.health().ready());
    }

    @Test
    void backlogOfSmallTransactionsArrivesInOrderThoughAnAppendFails() {
        f.relay(f.capture).drain();
        f.db.execute("""
                do $$ begin for n in 0..19999 loop
                    set local synchronous_commit = off;
                    insert into outboxevent (aggregateid, payload) values ('k', to_jsonb(n));
                    commit;
                end loop; end $$
                """);
        f.db.execute("alter table afterword.log add constraint refuse check (payload <> '9000')");
        Relay relay = f.start(f.capture);
        await().until(() -> String.valueOf(relay.health().captureProblem()).contains("refuse"));
        f.db.execute("alter table afterword.log drop constraint refuse");
        f.awaitNumbers(0, 20_000);
    }

    @Test
    void slotIsNotConfirmedWhileTheLogRefuses() {
        Relay relay = f.start(f.capture);
        f.db.execute("alter table afterword.log add constraint refuse check (false) not valid");
        f.insert(0, 5);
        await().until(() -> relay.health().captureProblem() != null);
        assertThat(relay.health().ready()).isFalse();
        assertThat(relay.health().captureProblem()).contains("refuse");
        assertThat(f.db.count("select count(*) from pg_replication_slots, afterword.capture"
                        + " where slot_name = slot and confirmed_flush_lsn <= position"))
                .isOne();

        f.db.execute("alter table afterword.log drop constraint refuse");
        f.awaitNumbers(0, 5);
    }

    @Test
    void idleTableHoldsNoWalBackAndLagClimbsOnceTheRelayStops() {
        Relay relay = f.start(f.capture);
        try (var other = new TestDatabase()) {
            other.execute("create table noise as select generate_series(1, 20000)");
        }
        f.db.execute("create table noise as select generate_series(1, 20000)");
        Object end = f.db.column("select pg_current_wal_lsn()::text").get(0);
        await().until(() -> f.db.count(
                        "select count(*) from pg_replication_slots where slot_name = ? and confirmed_flush_lsn >= ?::pg_lsn",
                        f.slot,
                        end)
                == 1);
        await().until(() -> lagging() == 0);

        relay.close();
        await().until(() -> lagging() == 1);
    }

    @Test
    void outboxMayBeInAnotherDatabaseAndDrainCapturesFirst() {
        var elsewhere = new Fixture(f.db.closing(new TestDatabase()));
        Supplier<Long> drain = () -> elsewhere
                .outbox
                .relay()
                .capture(f.capture)
                .route(Fixture.NUMBERS, message -> {})
                .drain()
                .delivered();
        f.insert(0, 3);
        assertThat(drain.get()).isEqualTo(3);
        f.awaitSlotFree();
        f.insert(3, 5);
        assertThat(drain.get()).isEqualTo(2);

        f.awaitSlotFree();
        assertThatThrownBy(() -> f.start(f.capture)).hasMessageContaining("another outbox");
    }

    private long lagging() {
        return f.db.count("select count(*) from afterword.capture_status where lag > '0s'");
    }

    /** A relay that only captures, in a small heap. */
    static final class Capturing {
        public static void main(String[] arguments) {
            var pool = new HikariDataSource();
            pool.setJdbcUrl(arguments[0]);
            Outbox.on(pool)
                    .relay()
                    .capture(Capture.of(arguments[0], "outboxevent"))
                    .start();
        }
    }
}
