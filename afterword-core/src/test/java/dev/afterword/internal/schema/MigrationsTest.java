package dev.afterword.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Relay;
import dev.afterword.internal.db.Database;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Upgrades from this release to a next one, which has the same SQL under a higher revision. */
class MigrationsTest {
    private static final Part CURRENT = Migrations.OUTBOX_PART;
    private static final OutboxQueue<Integer> NUMBERS = OutboxQueue.of("numbers", Integer.class);
    private static final String RIGHTS = """
            select proname || ' ' || proowner::regrole || ' ' || acl
            from pg_proc, unnest(coalesce(proacl, acldefault('f', proowner))) acl
            where pronamespace = 'afterword'::regnamespace
            union all
            select relname || ' ' || relowner::regrole || ' ' || acl
            from pg_class, unnest(coalesce(relacl, acldefault('r', relowner))) acl
            where relnamespace = 'afterword'::regnamespace order by 1
            """;
    private static final String REVISION =
            "select version from afterword.schema_version where part = 'outbox functions'";

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    final Database database = new Database(db.dataSource(), "afterword");
    final Outbox outbox = Outbox.on(db.dataSource());

    @BeforeEach
    void installAsAnOrdinaryRole() {
        db.execute("create role %1$s_owner; grant create on database %1$s to %1$s_owner".formatted(db.name()));
        Outbox.on(db.pool(config -> config.setConnectionInitSql("set role " + db.name() + "_owner")))
                .migrate();
    }

    private static Migrations next(int usableFrom, Duration lockTimeout) {
        return new Migrations(
                List.of(new Part("outbox", CURRENT.tablesUsableFrom(), CURRENT.revision() + 1, usableFrom)),
                lockTimeout);
    }

    private static Migrations compatible() {
        return next(CURRENT.revision(), Duration.ofMinutes(1));
    }

    private void stage() {
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, 1));
    }

    private void writeInEveryWay() {
        outbox.inTransaction(tx -> {
            outbox.stageAll(tx, Collections.nCopies(20, NUMBERS.message(1)));
            outbox.stage(
                    tx, NUMBERS.message(2).withReplaceKey(Thread.currentThread().getName()));
            outbox.cancel(tx, outbox.stage(tx, NUMBERS, 3));
        });
    }

    private Relay relay() {
        return db.closing(outbox.relay().route(NUMBERS, message -> {}).start());
    }

    private void awaitDelivery() {
        await().until(() ->
                db.count("select count(*) from afterword.messages where status in ('pending', 'processing')") == 0);
    }

    @Test
    void aReleaseRollsOutBesideRunningCodeAndRollsBack() {
        Relay before = relay();
        assertThat(compatible().problem(database)).contains("functions of an older release", "afterword migrate");
        var writing = new AtomicBoolean(true);
        var writers = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            while (writing.get()) {
                                writeInEveryWay();
                            }
                        },
                        work -> new Thread(work).start()))
                .limit(3)
                .toList();
        db.closing(() -> writing.set(false));
        await().until(() -> db.count("select count(*) from afterword.messages") > 0);

        assertThat(compatible().migrate(database)).isOne();
        stage();
        writing.set(false);
        writers.forEach(CompletableFuture::join);
        awaitDelivery();
        before.close();

        assertThat(outbox.migrate()).isFalse();
        db.execute(Outbox.migrationSql("afterword"));
        assertThat(db.count(REVISION)).isEqualTo(CURRENT.revision() + 1);
        relay();
        stage();
        awaitDelivery();
    }

    @Test
    void codeThatTheSchemaHasLeftBehindIsRefusedButStillStages() {
        next(CURRENT.revision() + 1, Duration.ofMinutes(1)).migrate(database);

        assertThatThrownBy(this::relay).hasMessageContaining("Upgrade Afterword");
        assertThatThrownBy(outbox::migrate).hasMessageContaining("Upgrade Afterword");
        stage();
    }

    @Test
    void newerTablesAreUsedIfTheySaySo() {
        db.execute(
                "insert into afterword.schema_version (part, version, usable_from) values ('outbox', ?, ?)",
                CURRENT.latest() + 1,
                CURRENT.latest());

        assertThat(outbox.migrate()).isFalse();
        assertThat(Migrations.OUTBOX.problem(database)).isNull();
    }

    @Test
    void ownersAndGrantsSurviveAnUpgradeByAnAdministrator() {
        db.execute("""
                create role %1$s_reader;
                grant select on all tables in schema afterword to %1$s_reader with grant option;
                grant execute on all functions in schema afterword to %1$s_reader;
                revoke execute on function afterword.seal from public
                """.formatted(db.name()));
        List<Object> before = db.column(RIGHTS);

        compatible().migrate(database);

        assertThat(db.column(RIGHTS)).isEqualTo(before);
    }

    @Test
    void aViewOnPrivateObjectsIsNamedAndNeverDropped() {
        db.execute("create view my_report as select id from afterword.stored");

        assertThatThrownBy(() -> compatible().migrate(database)).hasMessageContaining("view public.my_report");
        assertThat(db.column("select * from my_report")).isEmpty();
        assertThat(db.count(REVISION)).isEqualTo(CURRENT.revision());
    }

    @Test
    void behindABackupItLetsWritersPassAndGivesUpWithTheCause() throws SQLException {
        Connection backup = db.begin();
        TestDatabase.execute(backup, "lock afterword.log in access share mode");
        Object pid = TestDatabase.execute(backup, "select pg_backend_pid()").get(0);

        assertThatThrownBy(() -> next(1, Duration.ofSeconds(1)).migrate(database))
                .hasMessageContainingAll("changed nothing", "backup", pid.toString());

        var upgrade = CompletableFuture.runAsync(() -> compatible().migrate(database));
        await().until(() -> db.count("select count(*) from pg_locks where not granted"
                        + " and database = (select oid from pg_database where datname = current_database())")
                > 0);
        stage();
        assertThat(upgrade).isNotDone();
        backup.commit();
        upgrade.join();
    }

    @Test
    void aScriptThatWouldSkipAVersionIsRefused() {
        try (var empty = new TestDatabase()) {
            assertThatThrownBy(() -> empty.execute(Outbox.migrationSql("afterword", 1)))
                    .hasMessageContaining("from version 1, but the database has version 0");
        }
    }

    /** Under a publication of all tables, PostgreSQL refuses updates and deletes in a table that has neither. */
    @Test
    void everyTableHasAKeyOrAReplicaIdentity() {
        assertThat(db.column("""
                select relname from pg_class c
                where relnamespace = 'afterword'::regnamespace and relkind = 'r' and relreplident <> 'f'
                    and not exists (select from pg_index where indrelid = c.oid
                        and case relreplident when 'd' then indisprimary when 'i' then indisreplident end)
                """)).isEmpty();
    }
}
