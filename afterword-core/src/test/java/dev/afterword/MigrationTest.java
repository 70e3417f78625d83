package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.PgBouncer;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Connection;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationTest {
    private static final String OBJECTS = """
            select relkind::text || relname from pg_class where relnamespace = 'afterword'::regnamespace
            union all select pg_get_functiondef(oid) || coalesce(proacl::text, '') from pg_proc where pronamespace = 'afterword'::regnamespace
            union all select part || version from afterword.schema_version order by 1
            """;
    private static final String VERSIONS =
            "select part || ' ' || version from afterword.schema_version where digest is null order by 1";
    private static final String WAITING =
            "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    final Outbox outbox = Outbox.on(db.dataSource());

    /** An instance that migrates as it starts. */
    static final class Instance {
        public static void main(String[] arguments) {
            var source = new HikariDataSource();
            source.setJdbcUrl(arguments[0]);
            Outbox.on(source).migrate();
        }
    }

    private static List<CompletableFuture<Boolean>> migrateAtOnce(Outbox outbox, int instances) {
        return Stream.generate(() -> CompletableFuture.supplyAsync(outbox::migrate, work -> new Thread(work).start()))
                .limit(instances)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRANSACTION_READ_COMMITTED", "TRANSACTION_SERIALIZABLE"})
    void ofTenInstancesAtOnceOneApplies(String isolation) {
        var instances = migrateAtOnce(Outbox.on(db.pool(config -> config.setTransactionIsolation(isolation))), 10);

        assertThat(instances.stream().filter(CompletableFuture::join)).hasSize(1);
        assertThat(db.column(VERSIONS)).containsExactly("inbox 1", "outbox 1", "outbox 2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneOfTenInstancesIsKilledMidwayAndTheOthersFinish(boolean behindPgBouncer) throws Exception {
        String url = behindPgBouncer
                ? db.closing(new PgBouncer(db.port(), "postgres")).url(db.name())
                : db.directUrl();
        Outbox instance = Outbox.on(db.pool(config -> config.setJdbcUrl(url)));
        db.execute("create schema afterword");
        // An uncommitted table of the same name holds the migration up halfway through.
        Connection obstacle = db.begin();
        TestDatabase.execute(obstacle, "create table afterword.action ()");
        ChildProcess victim = db.closing(ChildProcess.java(Instance.class, url));
        await().until(() -> db.count(WAITING) == 1);
        var survivors = migrateAtOnce(instance, 9);
        await().until(() -> db.count(WAITING) == 10);

        victim.kill();
        obstacle.rollback();

        assertThat(survivors.stream().filter(CompletableFuture::join)).hasSize(1);
        assertThat(
                        db.count(
                                "select count(*) from pg_locks l join pg_database d on d.oid = l.database where locktype = 'advisory' and datname = current_database()"))
                .isZero();
        assertThat(db.column(VERSIONS)).containsExactly("inbox 1", "outbox 1", "outbox 2");
        assertThat(instance.admin().status().queues()).isEmpty();
    }

    @Test
    void aConsumerWithTheDocumentedGrantsStartsOnAnInstalledInbox() throws IOException {
        Inbox.on(db.dataSource()).migrate();
        String role = "consumer_" + db.name();
        db.execute("create role " + role);
        Files.readAllLines(Tools.checkout().resolve("docs/inbox.md")).stream()
                .filter(line -> line.startsWith("grant "))
                .forEach(grant -> db.execute(grant.replace("to consumer;", "to " + role)));
        Inbox inbox = Inbox.on(db.pool(config -> config.setConnectionInitSql("set role " + role)));

        assertThat(inbox.migrate()).isFalse();
        assertThat(inbox.once("printer", "1", tx -> {})).isTrue();
        assertThat(inbox.prune()).isZero();
    }

    /** A database that has a version never runs it again, so a change to the schema needs a new one. */
    @ParameterizedTest
    @CsvSource({"outbox/1, 5d45069a13913b87", "inbox/1, 9955f95d9429ec2f"})
    void aReleasedVersionNeverChanges(String version, String hash) throws Exception {
        var digest = MessageDigest.getInstance("SHA-256");
        try (var files = Files.list(Path.of("src/main/resources/dev/afterword/internal/schema", version))) {
            for (Path file : files.sorted().toList()) {
                digest.update(Files.readAllBytes(file));
            }
        }
        assertThat(HexFormat.of().formatHex(digest.digest())).startsWith(hash);
    }

    @Test
    void aNewerSchemaIsRefused() {
        outbox.migrate();
        db.execute("insert into afterword.schema_version values ('outbox', 99)");

        assertThatThrownBy(outbox::migrate).hasMessageContainingAll("version 99", "Upgrade");
        assertThatThrownBy(outbox.admin()::status).hasMessageContaining("version 99");
        assertThatThrownBy(outbox.relay().route(NUMBERS, message -> {})::start).hasMessageContaining("version 99");
    }

    @ParameterizedTest
    @ValueSource(strings = {"order", "order-service", "2nd Café"})
    void everythingWorksInAnotherSchema(String schema) {
        Outbox other = Outbox.builder(db.dataSource()).schema(schema).build();
        other.migrate();
        Admin admin = other.admin();
        UUID id = other.fromTransaction(tx -> other.stage(tx, NUMBERS.message(1).withKey("k")));
        Relay.Builder relay = other.relay().route(NUMBERS, message -> {});
        relay.drain();

        assertThat(admin.replay(Selection.sentMessages(), Replay.DEFAULT).messages())
                .isEqualTo(1);
        assertThat(admin.status().queues())
                .singleElement()
                .extracting("backlog")
                .isEqualTo(1L);
        assertThat(admin.show(id)).isPresent();
        assertThat(relay.drain().delivered()).isEqualTo(1);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(1);
        assertThat(admin.doctor()).noneMatch(finding -> finding.text().contains("could not"));
        assertThat(Inbox.builder(db.dataSource()).schema(schema).build().once("c", "1", tx -> {}))
                .isTrue();
        assertThat(db.column("select to_regnamespace('afterword')")).containsOnlyNulls();
    }

    @Test
    void twoOutboxesInOneDatabaseDoNotDisturbEachOther() {
        Outbox other = Outbox.builder(db.dataSource()).schema("other").build();
        Stream.of(outbox, other)
                .flatMap(each -> migrateAtOnce(each, 1).stream())
                .toList()
                .forEach(CompletableFuture::join);
        var received = new CopyOnWriteArrayList<UUID>();
        Draft draft = NUMBERS.message(1).withKey("k").withDedupeKey("d");
        db.closing(outbox.relay()
                .retention(Duration.ofMillis(20))
                .route(NUMBERS, message -> received.add(message.id()))
                .start());
        db.closing(other.relay()
                .route(NUMBERS, message -> {
                    throw new RejectedException("no");
                })
                .start());

        other.inTransaction(tx -> other.stage(tx, draft));
        await().until(() -> other.admin().status().dead() == 1);
        other.admin().pause(NUMBERS.name());
        other.admin().discard(Selection.deadLetters());
        UUID id = outbox.fromTransaction(tx -> outbox.stage(tx, draft));

        await().until(() -> db.count("select count(*) from afterword.messages") == 0);
        assertThat(received).containsExactly(id);
        assertThat(db.column("select status from other.messages")).containsExactly("discarded");
        assertThat(outbox.admin().actions(9)).isEmpty();
        for (Outbox each : List.of(outbox, other)) {
            await().until(() -> each.admin().status().relays().size() == 1);
        }
        for (String schema : List.of("afterword", "other")) {
            assertThat(Inbox.builder(db.dataSource()).schema(schema).build().once("c", "1", tx -> {}))
                    .isTrue();
        }
    }

    @Test
    void thePrintedSqlGivesWhatMigrateGivesAlsoAfterAnInbox() throws Exception {
        outbox.migrate();
        try (var printed = new TestDatabase();
                var connection = printed.dataSource().getConnection();
                var statement = connection.createStatement()) {
            statement.execute(Inbox.migrationSql("afterword"));
            statement.execute(Outbox.migrationSql("afterword"));

            assertThat(printed.column(OBJECTS)).isEqualTo(db.column(OBJECTS));
            assertThat(Outbox.on(printed.dataSource()).migrate()).isFalse();
        }
    }
}
