package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.Admin.Finding.Level;
import dev.afterword.admin.Replay;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.Clusters;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DoctorTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);

    private static Finding worst(Admin admin, String check) {
        return admin.doctor().stream()
                .filter(finding -> finding.check().equals(check))
                .findFirst()
                .orElseThrow();
    }

    private static void assertFinds(Admin admin, String check, Level level, String text, String remedy) {
        Finding finding = worst(admin, check);
        assertThat(finding.text()).contains(text);
        assertThat(finding.level()).isEqualTo(level);
        assertThat(finding.remedy()).contains(remedy);
    }

    @Test
    void aSoundInstallationHasNothingToMend() {
        a.sent(1);
        assertThat(a.admin().doctor())
                .filteredOn(finding -> finding.level() == Level.OK)
                .extracting(Finding::check)
                .contains("schema", "rights", "sequence", "queues", "inbox", "vacuum");
    }

    @Test
    void aDatabaseThatCannotBeReached() {
        HikariDataSource closed = f.db.pool(config -> {});
        closed.close();
        assertFinds(Outbox.on(closed).admin(), "database", Level.PROBLEM, "cannot be reached", "URL");
    }

    @Test
    void aSchemaThatIsMissingOrNewer() {
        assertFinds(
                Outbox.builder(f.db.dataSource()).schema("other").build().admin(),
                "schema",
                Level.PROBLEM,
                "not installed",
                "afterword migrate");
        f.db.execute("insert into afterword.schema_version values ('outbox', 99)");
        assertFinds(a.admin(), "schema", Level.PROBLEM, "version 99", "Upgrade");
    }

    @Test
    void missingRightsWithGrantsThatFixThem() {
        String role = "relay_" + f.db.name();
        f.db.execute("create role " + role + " login");
        Outbox limited = Outbox.on(f.db.pool(config -> config.setConnectionInitSql("set role " + role)));
        assertFinds(limited.admin(), "rights", Level.PROBLEM, "permission denied", "grant usage");
        f.db.execute("grant usage on schema afterword to %1$s; grant select on all tables in schema afterword to %1$s"
                .formatted(role));
        assertFinds(limited.admin(), "rights", Level.PROBLEM, "batch", "to " + role);

        f.db.execute(worst(limited.admin(), "rights").remedy().replace("As the owner, run: ", ""));

        assertThat(worst(limited.admin(), "rights").level()).isEqualTo(Level.OK);
        a.dead(1);
        assertThat(limited.admin().replay(AdminFixture.DEAD, Replay.DEFAULT).messages())
                .isEqualTo(1);
        assertThat(limited.relay().route(NUMBERS, message -> {}).drain().delivered())
                .isEqualTo(1);
    }

    @Test
    void queuesThatAreUnservedPausedOrHaveDeadLetters() {
        a.dead(2);
        assertFinds(
                a.admin(),
                "dead letters",
                Level.WARNING,
                "numbers has dead letters: 2",
                "afterword dead --queue numbers");
        a.admin().as("ada").pause("numbers");
        assertFinds(a.admin(), "queues", Level.WARNING, "paused by ada", "afterword resume numbers");
        f.stage(NUMBERS.message(1));
        assertFinds(a.admin(), "queues", Level.PROBLEM, "No live relay serves numbers", "Start a relay");
    }

    @Test
    void anOpenBreaker() {
        f.stage(NUMBERS.message(1));
        a.answering(Outcome.unreachable("connection refused"), RouteOptions.DEFAULT);
        await().untilAsserted(() -> assertFinds(a.admin(), "queues", Level.PROBLEM, "connection refused", "address"));
    }

    private static void passManyTransactions(DataSource source) {
        TestDatabase.execute(source, """
                do $$ begin
                    for i in 1..100001 loop perform pg_current_xact_id(); rollback; end loop;
                    perform pg_current_xact_id();
                end $$""");
    }

    private static Object openSnapshot(Connection report) throws SQLException {
        report.setAutoCommit(false);
        report.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        return TestDatabase.execute(report, "select pg_backend_pid()").get(0);
    }

    @Test
    void theSessionThatHoldsVacuumBackUntilItEnds() throws Exception {
        Connection report = f.db.begin();
        Object pid = openSnapshot(report);
        passManyTransactions(f.db.dataSource());

        assertFinds(a.admin(), "vacuum", Level.WARNING, "Session " + pid, "pg_terminate_backend(" + pid + ")");
        report.rollback();
        assertThat(worst(a.admin(), "vacuum").level()).isEqualTo(Level.OK);
    }

    @Test
    void aPreparedTransactionOfAnyDatabaseAndNotTheSnapshotsThatItHoldsBack() throws Exception {
        TestDatabase elsewhere = f.db.closing(new TestDatabase());
        elsewhere.execute("begin; create table forgotten (); prepare transaction 'forgotten'");
        elsewhere.closing(() -> elsewhere.execute("rollback prepared 'forgotten'"));
        passManyTransactions(f.db.dataSource());
        openSnapshot(f.db.begin());

        assertFinds(
                a.admin(),
                "vacuum",
                Level.WARNING,
                "prepared transaction 'forgotten'",
                elsewhere.name() + ": rollback prepared 'forgotten'");
    }

    @Test
    void aStandbyThatHoldsVacuumBackWithASlotOrWithout() throws Exception {
        var primary = f.db.closing(LocalPostgres.start());
        var standby = f.db.closing(
                LocalPostgres.start(Map.of("hot_standby_feedback", "on", "wal_receiver_status_interval", "1")));
        Clusters.follow(primary, standby);
        DataSource writable = primary.dataSource("postgres");
        DataSource readable = standby.dataSource("postgres");
        Admin admin = Outbox.on(writable).admin();
        openSnapshot(f.db.closing(readable.getConnection()));
        passManyTransactions(writable);

        await().untilAsserted(() -> assertFinds(admin, "vacuum", Level.WARNING, "The standby", "hot_standby_feedback"));

        TestDatabase.execute(writable, "select 1 from pg_create_physical_replication_slot('reports')");
        TestDatabase.execute(readable, "alter system set primary_slot_name = reports");
        TestDatabase.execute(readable, "select pg_reload_conf()");
        await().untilAsserted(
                        () -> assertFinds(admin, "vacuum", Level.WARNING, "slot reports", "hot_standby_feedback"));

        standby.stop();
        await().untilAsserted(() ->
                assertFinds(admin, "vacuum", Level.WARNING, "slot reports", "pg_drop_replication_slot('reports')"));
    }

    @Test
    void aSlotThatLostWal() {
        DataSource source = f.db.closing(LocalPostgres.start(Map.of("max_slot_wal_keep_size", "0")))
                .dataSource("postgres");
        TestDatabase.execute(source, "select 1 from pg_create_physical_replication_slot('behind', true)");

        await().untilAsserted(() -> {
            TestDatabase.execute(source, "select pg_switch_wal()");
            TestDatabase.execute(source, "checkpoint");
            assertFinds(
                    Outbox.on(source).admin(),
                    "slots",
                    Level.PROBLEM,
                    "behind has lost WAL",
                    "pg_drop_replication_slot");
        });
    }

    @Test
    void aSlotThatNobodyReads() {
        String slot = "afterword_" + f.db.name();
        f.db.execute("select 1 from pg_create_logical_replication_slot(?, 'pgoutput')", slot);
        f.db.closing(() -> f.db.execute("select pg_drop_replication_slot(?)", slot));
        f.stage(100, NUMBERS::message);

        assertThat(a.admin().doctor())
                .anyMatch(finding -> finding.level() == Level.WARNING
                        && finding.text().contains(slot + " has no reader")
                        && finding.remedy().contains("pg_drop_replication_slot"));
        assertThat(a.admin().status().slots())
                .singleElement()
                .matches(found -> !found.active() && found.lagBytes() > 0);
    }

    @Test
    void aResetSequence() {
        a.sent(5);
        f.db.execute("alter sequence afterword.log_seq restart");
        assertFinds(a.admin(), "sequence", Level.PROBLEM, "was reset", "afterword migrate");
        f.outbox.migrate();
        assertThat(worst(a.admin(), "sequence").level()).isEqualTo(Level.OK);
    }

    @Test
    void anInboxThatForgetsBeforeTheRetentionEnds() {
        f.start(f.outbox.relay().retention(Duration.ofDays(90)).route(NUMBERS, message -> {}));
        await().untilAsserted(() -> assertFinds(a.admin(), "inbox", Level.WARNING, "for 30d", "at least 90d"));
        Inbox.builder(f.db.dataSource()).memory(Duration.ofDays(2)).build().once("printer", "1", tx -> {});
        await().untilAsserted(() -> assertFinds(a.admin(), "inbox", Level.WARNING, "for 2d", "at least 90d"));
    }

    @Test
    void aServerThatDoesNotSyncOrVacuum() {
        try (var server = LocalPostgres.start(Map.of("fsync", "off", "autovacuum", "off"))) {
            assertThat(Outbox.on(server.dataSource("postgres")).admin().doctor())
                    .filteredOn(finding -> finding.check().equals("server"))
                    .extracting(Finding::remedy)
                    .satisfiesExactly(
                            remedy -> assertThat(remedy).contains("fsync = on"),
                            remedy -> assertThat(remedy).contains("autovacuum = on"));
        }
    }

    @Test
    void aDestinationThatFailsItsProbe() {
        f.stage(NUMBERS.message(1));
        var down = new Sender() {
            @Override
            public void send(List<Delivery> batch) {
                throw new AssertionError("The doctor must send nothing");
            }

            @Override
            public void probe(String queue) throws IOException {
                throw new IOException("no route for " + queue);
            }
        };
        assertFinds(
                a.admin().withSenders(() -> Map.of("num*", down)),
                "destination",
                Level.PROBLEM,
                "no route for numbers",
                "address");
    }
}
