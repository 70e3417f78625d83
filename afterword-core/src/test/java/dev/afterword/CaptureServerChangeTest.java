package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Clusters;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Capture goes on, with no row missed or repeated, when its server is upgraded or fails over. */
class CaptureServerChangeTest {
    private final List<Integer> received = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @Test
    void slotSurvivesAnUpgradeFrom17To18() throws Exception {
        Path old = Tools.postgres(17);
        Path next = Tools.postgres(18);
        int port = Tools.freePort();
        String url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres";
        String options = "-p " + port + " -k " + folder + " -c listen_addresses=127.0.0.1 -c autovacuum=off";
        initdb(old, "17");
        initdb(next, "18");
        run(old, "pg_ctl", "-D", "17", "-l", "17.log", "-o", options, "start");
        try {
            install(url);
            insertAndDrain(url, 0);
            awaitSlotFree(url);
            TestDatabase.execute(source(url), statementInTheManual());
        } finally {
            run(old, "pg_ctl", "-D", "17", "stop");
        }
        run(next, "pg_upgrade", "-b" + old, "-d17", "-D18", "-Upostgres", "-N", "-p" + port, "-P" + port);
        run(next, "pg_ctl", "-D", "18", "-l", "18.log", "-o", options, "start");
        try {
            insertAndDrain(url, 1);
            awaitSlotFree(url);
            insertAndDrain(url, 2);
            assertThat(received).containsExactly(0, 1, 2);
            assertThat(Outbox.on(source(url)).admin().status().slots().get(0).problem())
                    .isNull();
        } finally {
            run(next, "pg_ctl", "-D", "18", "-m", "immediate", "stop");
        }
    }

    @Test
    void synchronizedSlotSurvivesAFailover() throws IOException {
        var settings = Map.of("wal_level", "logical", "hot_standby_feedback", "on", "sync_replication_slots", "on");
        try (var primary = LocalPostgres.start(settings);
                var standby = LocalPostgres.start(settings)) {
            String url = primary.url("postgres");
            String standbyUrl = standby.url("postgres");
            Clusters.follow(primary, standby);
            synchronizeSlots(primary, standby);
            install(url);
            // The copy on the standby lasts only once the slot on the primary has passed the point at which it began.
            await().until(() -> {
                insertAndDrain(url, received.size());
                awaitSlotFree(url);
                TestDatabase.execute(source(url), "select pg_log_standby_snapshot()");
                return TestDatabase.execute(
                                source(standbyUrl), "select synced and not temporary from pg_replication_slots")
                        .contains(true);
            });
            int unread = received.size();
            TestDatabase.execute(
                    source(url), "insert into outboxevent (aggregateid, payload) values ('k', to_jsonb(?))", unread);

            primary.stop();
            Clusters.promote(standby);
            insertAndDrain(standbyUrl, unread + 1);

            assertThat(received).isEqualTo(Fixture.range(0, unread + 2));
            assertThat(Outbox.on(source(standbyUrl))
                            .admin()
                            .status()
                            .slots()
                            .get(0)
                            .problem())
                    .isNull();
        }
    }

    private static void synchronizeSlots(LocalPostgres primary, LocalPostgres standby) {
        DataSource first = primary.dataSource("postgres");
        DataSource second = standby.dataSource("postgres");
        TestDatabase.execute(first, "select pg_create_physical_replication_slot('standby')");
        TestDatabase.execute(first, "alter system set synchronized_standby_slots = 'standby'");
        TestDatabase.execute(second, "alter system set primary_slot_name = 'standby'");
        TestDatabase.execute(
                second,
                "alter system set primary_conninfo = 'host=127.0.0.1 user=postgres dbname=postgres port="
                        + primary.port() + "'");
        TestDatabase.execute(first, "select pg_reload_conf()");
        TestDatabase.execute(second, "select pg_reload_conf()");
        await().until(() -> TestDatabase.execute(first, "select active from pg_replication_slots")
                .contains(true));
    }

    private static String statementInTheManual() throws IOException {
        return Pattern.compile("```sql\n(checkpoint;[^`]*pg_replication_slot_advance[^`]*)```")
                .matcher(Files.readString(Tools.checkout().resolve("docs/capture.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private static void install(String url) {
        Outbox.on(source(url)).migrate();
        TestDatabase.execute(source(url), CaptureFixture.TABLE);
    }

    private void insertAndDrain(String url, int number) {
        TestDatabase.execute(
                source(url), "insert into outboxevent (aggregateid, payload) values ('k', to_jsonb(?))", number);
        Outbox.on(source(url))
                .relay()
                .capture(Capture.of(url, "outboxevent"))
                .route(Fixture.NUMBERS, message -> received.add(message.payload()))
                .drain();
    }

    private static void awaitSlotFree(String url) {
        await().until(() -> TestDatabase.execute(
                        source(url), "select 1 from pg_replication_slots where active and slot_type = 'logical'")
                .isEmpty());
    }

    private static DataSource source(String url) {
        var source = new PGSimpleDataSource();
        source.setUrl(url);
        return source;
    }

    private void initdb(Path programs, String data) throws IOException, InterruptedException {
        run(programs, "initdb", data, "-Upostgres", "-Atrust", "-EUTF8", "-Nk", "--locale=C", "-cwal_level=logical");
    }

    // PostgreSQL refuses to run as root, and in a user namespace of its own it is not.
    private void run(Path programs, String program, String... arguments) throws IOException, InterruptedException {
        var command = new ArrayList<>(
                System.getProperty("user.name").equals("root") ? List.of("unshare", "-U") : List.<String>of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        try (var child = new ChildProcess(new ProcessBuilder(command).directory(folder.toFile()))) {
            int exit = child.process().waitFor();
            assertThat(exit).as("%s", child.output()).isZero();
        }
    }
}
