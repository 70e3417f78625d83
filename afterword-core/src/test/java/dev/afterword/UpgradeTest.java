package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows "From 0.1.0" in docs/deployment.md, on a database that the real 0.1.0 wrote and is still writing. */
class UpgradeTest {
    private static final String TABLES = """
            create table received (turn serial, queue text, n integer);
            create table written (n integer);
            create table events (id uuid primary key, aggregatetype text, aggregateid text, type text, payload jsonb)
            """;
    private static final String USERS_OBJECTS = """
            create role %1$s_app login;
            grant insert on written to %1$s_app;
            grant usage on schema afterword to %1$s_app;
            grant execute on function afterword.stage to %1$s_app;
            create role %1$s_relay login replication;
            grant usage on schema afterword to %1$s_relay;
            grant select, insert, update, delete on all tables in schema afterword to %1$s_relay;
            grant usage, select, update on all sequences in schema afterword to %1$s_relay;
            create view states as
                select queue || ' ' || payload || ' ' || status as state from afterword.messages
                where queue not in ('busy', 'late', 'captured');
            create function afterword.mine() returns bigint language sql return (select count(*) from states)
            """;
    private static final String CAPTURE =
            "insert into events values (gen_random_uuid(), 'captured', 'k', 't', ?::jsonb)";
    private static final String STATES = "select state from states order by 1";
    private static final List<Object> AS_WRITTEN = List.of(
            "blocked 1 failed",
            "blocked 2 pending",
            "blocked 3 pending",
            "dead 1 failed",
            "delayed 1 pending",
            "leased 1 processing",
            "paused 1 pending",
            "sent 1 completed");

    private static OldRelease old;

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @BeforeAll
    static void buildTheOldRelease(@TempDir Path folder) throws Exception {
        old = OldRelease.buildIn(folder);
    }

    @AfterEach
    void dropSlot() {
        String slots = " from pg_replication_slots where database = current_database()";
        await().ignoreExceptions().until(() -> {
            db.execute("select pg_terminate_backend(active_pid), pg_drop_replication_slot(slot_name)" + slots);
            return true;
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everythingCarriesOverWhileWritersGoOn(boolean oldRelayKeepsRunning) throws Exception {
        db.execute(TABLES);
        db.execute(CAPTURE, "1");
        ChildProcess oldRelay = db.closing(old.start("relay", db.url()));
        await().until(() -> received("captured").size() == 1);
        db.execute(USERS_OBJECTS.formatted(db.name()));
        await().untilAsserted(() -> assertThat(db.column(STATES)).isEqualTo(AS_WRITTEN));
        Connection late = db.begin();
        TestDatabase.execute(late, "select afterword.stage('late', '1')");
        ChildProcess writer = db.closing(old.start("write", urlOf("app")));
        await().until(() -> received("busy").size() > 10 && db.count("select count(*) from afterword.gap") > 0);

        // The open writer holds the upgrade up, which must not hold up the other writer.
        var upgrade = CompletableFuture.runAsync(
                oldRelayKeepsRunning
                        ? Outbox.on(db.dataSource())::migrate
                        : () -> db.execute(Outbox.migrationSql("afterword", 1)));
        await().until(() -> upgrade.isDone()
                || db.count("select count(*) from pg_stat_activity where wait_event = 'PgSleep'"
                                + " and datname = current_database()")
                        > 0);
        awaitMoreWrites(writer);
        if (!oldRelayKeepsRunning) {
            oldRelay.kill();
        }
        late.commit();
        upgrade.join();
        db.execute(CAPTURE, "2");
        awaitMoreWrites(writer);

        Outbox outbox = Outbox.on(db.pool(config -> config.setJdbcUrl(urlOf("relay"))));
        assertThat(outbox.migrate()).isFalse();
        assertThat(db.column(STATES + " limit 5")).isEqualTo(AS_WRITTEN.subList(0, 5));
        assertThat(db.count("select afterword.mine()")).isEqualTo(AS_WRITTEN.size());
        assertThat(outbox.admin().status().relays()).isEmpty();
        db.closing(newRelay(outbox).start());
        awaitMoreWrites(writer);
        writer.kill();
        oldRelay.kill();

        checkDelivery();
        checkWhatWasHeld(outbox);
    }

    /** Were it to go on, it would take the receipt away and miss the row, which nothing would then ever delete. */
    @Test
    void anOldPrunerThatWaitedForTheUpgradeFailsAndLeavesNoRowBehind() throws Exception {
        db.execute(TABLES);
        ChildProcess oldRelay = db.closing(old.start("relay", db.url()));
        await().ignoreExceptions().until(() -> db.count("select count(*) from afterword.receipt") == 1);
        oldRelay.kill();
        Connection upgrade = db.begin();
        TestDatabase.execute(upgrade, Outbox.migrationSql("afterword", 1));
        var pruning = CompletableFuture.runAsync(() -> db.execute("select afterword.prune('{1}', now())"));
        await().until(() -> db.count("select count(*) from pg_stat_activity where wait_event_type = 'Lock'"
                        + " and datname = current_database() and query like '%prune%'")
                == 1);

        upgrade.commit();

        assertThatThrownBy(pruning::join).hasMessageContaining("function");
        Outbox.on(db.dataSource()).admin().prune(Duration.ZERO, null);
        assertThat(db.column("select queue from afterword.retained"))
                .isNotEmpty()
                .doesNotContain("sent");
    }

    private Relay.Builder newRelay(Outbox outbox) {
        Relay.Builder relay = outbox.relay().capture(Capture.of(db.url(), "events"));
        for (String queue : "sent paused delayed late captured busy dead blocked leased".split(" ", -1)) {
            relay.route(
                    OutboxQueue.of(queue, Integer.class),
                    message -> db.execute("insert into received (queue, n) values (?, ?)", queue, message.payload()));
        }
        return relay;
    }

    private void checkDelivery() {
        String undelivered = "select count(*) from afterword.messages where status <> 'completed'";
        await().untilAsserted(() -> {
            assertThat(received("captured")).containsExactly(1, 2);
            assertThat(db.count(undelivered)).isEqualTo(6);
        });
        assertThat(received("busy")).isEqualTo(Fixture.range(0, (int) db.count("select max(n) + 1 from written")));
        assertThat(received("late")).containsExactly(1);
        assertThat(received("leased")).containsExactly(1);
        assertThat(db.column("select queue from received where queue not in ('busy', 'late', 'leased', 'captured')"))
                .containsExactly("sent");
    }

    private void checkWhatWasHeld(Outbox outbox) {
        Outbox app = Outbox.on(db.pool(config -> config.setJdbcUrl(urlOf("app"))));
        Draft repeat = OutboxQueue.of("sent", Integer.class).message(2).withDedupeKey("once");
        assertThat(db.column("select id from afterword.messages where queue = 'sent'"))
                .containsExactly(app.<Object, RuntimeException>fromTransaction(tx -> app.stage(tx, repeat)));
        assertThatThrownBy(app.admin()::status).hasMessageContaining("permission denied");
        assertThat(Inbox.on(db.dataSource()).once("printer", "1", tx -> {})).isFalse();
        assertThat(db.column("select error_message from afterword.messages where queue = 'dead'"))
                .containsExactly("Refused by the old release");

        outbox.admin().resume("paused");
        outbox.admin().replay(Selection.deadLetters(), Replay.DEFAULT);
        await().until(() -> db.count("select count(*) from afterword.messages where status <> 'completed'") == 1);
        assertThat(received("blocked")).containsExactly(1, 2, 3);

        outbox.admin().prune(Duration.ZERO, null);
        assertThat(db.column("select queue from afterword.messages")).containsExactly("delayed");
    }

    private void awaitMoreWrites(ChildProcess writer) {
        long before = db.count("select count(*) from written");
        await().until(() -> {
            assertThat(writer.output()).doesNotContain("Exception");
            return db.count("select count(*) from written") > before + 20;
        });
    }

    /** What the queue's handlers got, in the order of first arrival. */
    private List<Object> received(String queue) {
        return db.column("select n from received where queue = ? group by n order by min(turn)", queue);
    }

    private String urlOf(String role) {
        return db.url().replace("user=postgres", "user=" + db.name() + "_" + role);
    }
}
