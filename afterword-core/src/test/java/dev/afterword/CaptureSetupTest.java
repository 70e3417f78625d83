package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Setting capture up, losing it, and removing it. */
class CaptureSetupTest {
    @RegisterExtension
    final CaptureFixture f = new CaptureFixture(new TestDatabase());

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            select pg_drop_replication_slot('SLOT')                              | it was dropped
            select pg_replication_slot_advance('SLOT', pg_current_wal_lsn())     | ahead of the outbox
            update afterword.capture set position = 'FFFF/0'                     | ahead of the server
            drop publication SLOT                                                | publication
            create table t (like outboxevent including all); insert into t table outboxevent; drop table outboxevent; alter table t rename to outboxevent | made again
            """)
    void lostSlotIsLoudUntilItIsRemoved(String harm, String cause) {
        f.relay(f.capture).drain();
        f.awaitSlotFree();
        f.insert(0, 2);
        f.db.execute(harm.replace("SLOT", f.slot));

        Relay relay = f.start(f.capture);
        assertThat(relay.health().ready()).isFalse();
        assertThat(relay.health().captureProblem()).contains("is lost", cause, "capture remove");
        assertThat(f.db.column("select problem from afterword.capture_status").toString())
                .contains(cause);
        relay.close();

        assertThat(f.outbox.removeCapture(f.capture)).isTrue();
        f.start(f.capture);
        f.awaitNumbers(0, 2);
    }

    @Test
    void slotWhoseWalWasRemovedIsLost() {
        try (var server = LocalPostgres.start(Map.of("wal_level", "logical", "max_slot_wal_keep_size", "0"));
                var db = new TestDatabase(server)) {
            var own = new CaptureFixture(db);
            own.relay(own.capture).drain();
            own.awaitSlotFree();
            await().until(() -> {
                db.execute("select pg_logical_emit_message(true, 'noise', ''), pg_switch_wal()");
                db.execute("checkpoint");
                return db.column("select wal_status from pg_replication_slots").contains("lost");
            });
            assertThat(own.start(own.capture).health().captureProblem()).contains("is lost", "max_slot_wal_keep_size");
        }
    }

    // Under TLS the driver cannot tell that bytes have arrived, so a reader that trusted it would crawl.
    @Test
    void backlogArrivesOverTls() throws Exception {
        try (var server = LocalPostgres.start(Map.of("wal_level", "logical"));
                var db = new TestDatabase(server)) {
            var openssl = new ProcessBuilder(Tools.require("openssl").toString());
            String options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout server.key -out server.crt";
            openssl.command().addAll(List.of(options.split(" ")));
            assertThat(openssl.directory(server.directory().toFile()).start().waitFor())
                    .isZero();
            db.execute("alter system set ssl = on");
            db.execute("select pg_reload_conf()");
            await().until(() -> db.column("show ssl").contains("on"));
            var own = new CaptureFixture(db);
            own.start(Capture.of(db.directUrl() + "&sslmode=require", "outboxevent"));

            own.insert(0, 5000);

            own.awaitNumbers(0, 5000);
        }
    }

    @Test
    void slotMayFollowAFailover() {
        f.relay(f.capture).drain();
        assertThat(f.db.column("select failover from pg_replication_slots where slot_name = ?", f.slot))
                .containsExactly(true);
    }

    @Test
    void tableThatLeftItsPublicationForAWhileStaysLost() {
        Relay relay = f.start(f.capture);
        await().until(() -> f.db.count("select count(position) from afterword.capture") == 1);
        f.db.execute("alter publication " + f.slot + " drop table outboxevent");
        await().until(() -> relay.health().captureProblem() != null);
        relay.close();
        f.db.execute("alter publication " + f.slot + " add table outboxevent");

        assertThatThrownBy(() -> await().ignoreException(AssertionError.class).untilAsserted(() -> {
                    f.relay(f.capture).drain();
                    throw new AssertionError("The closed relay still held the slot");
                }))
                .hasMessageContaining("is lost");
    }

    @Test
    void firstStartThatBrokeOffKeepsItsSlot() {
        f.insert(0, 2);
        f.db.execute("alter table afterword.log add constraint refuse check (false) not valid");
        assertThatThrownBy(() -> f.relay(f.capture).drain()).hasMessageContaining("refuse");
        f.db.execute(
                "insert into outboxevent (aggregateid, payload) values ('k', '2'); delete from outboxevent where payload = '2'");
        f.db.execute("alter table afterword.log drop constraint refuse");

        f.start(f.capture);
        f.awaitNumbers(0, 3);
    }

    @Test
    void removalLeavesNothingBehindButWaitsForTheRelayToStop() {
        Relay relay = f.start(f.capture);
        assertThatThrownBy(() -> f.outbox.removeCapture(f.capture)).hasMessageContaining("still reading");
        relay.close();
        f.db.execute("drop table outboxevent");

        assertThat(f.outbox.removeCapture(f.capture)).isTrue();
        assertThat(f.outbox.removeCapture(f.capture)).isFalse();
        assertThat(f.db.column("select slot_name from pg_replication_slots where database = current_database()"
                        + " union all select pubname from pg_publication union all select slot from afterword.capture"))
                .isEmpty();
    }

    @Test
    void eachMissingRightComesWithAStatementThatMendsIt() {
        String role = "reader_" + f.db.name();
        f.db.execute("create role " + role + " login");
        f.insert(0, 1);
        Capture capture = Capture.of(f.db.url().replace("?user=postgres", ""), "outboxevent")
                .withCredentials(role, null);

        for (String remedy : List.of("alter role " + role + " replication", "grant select", "create publication")) {
            Throwable refusal =
                    await().until(() -> catchThrowable(() -> f.relay(capture).drain()), Objects::nonNull);
            assertThat(refusal).hasMessageContaining("`" + remedy);
            f.db.execute(refusal.getMessage().replaceAll(".*`(.*)`.*", "$1"));
        }
        f.start(capture);
        f.insert(1, 2);
        f.awaitNumbers(0, 2);
    }

    @Test
    void wrongWalLevelGetsItsRemedy() {
        try (var server = LocalPostgres.start();
                var db = new TestDatabase(server)) {
            db.execute(CaptureFixture.TABLE);
            assertThatThrownBy(() -> f.start(Capture.of(db.url(), "outboxevent")))
                    .hasMessageContainingAll("it is replica", "alter system set wal_level = logical");
        }
    }

    @Test
    void badSettingsAreNamedAndShowNoSecret() {
        assertThatThrownBy(() -> f.start(f.capture.withKeyColumn("tenant").withPayloadColumn("body")))
                .hasMessageContainingAll("'tenant' for the key", "'body' for the payload", "aggregateid");
        assertThatThrownBy(() -> f.capture.withSlot("My-Slot")).hasMessageContaining("'My-Slot'");
        assertThatThrownBy(() -> Outbox.builder(f.db.dataSource())
                        .table("jobs")
                        .build()
                        .relay()
                        .capture(f.capture))
                .hasMessageContaining("cannot go with the table jobs");
        assertThat(Capture.of(f.db.url() + "&password=hunter2", "t")
                        .withCredentials("u", "hunter2")
                        .toString())
                .doesNotContain("hunter2");
        assertThat(f.db.column("select pubname from pg_publication")).isEmpty();
    }
}
