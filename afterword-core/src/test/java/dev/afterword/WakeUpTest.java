package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.PgBouncer;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.xa.PGXADataSource;

class WakeUpTest {
    private static final String SLEEPERS = """
            select pid from pg_locks
            where locktype = 'advisory' and mode = 'ExclusiveLock'
                and classid::bigint << 32 | objid::bigint = afterword.lock_id('sleep')
                and database = (select oid from pg_database where datname = current_database())
            """;

    @RegisterExtension
    final Fixture f = new Fixture();

    private Relay sleeper(OutboxQueue<Integer> queue) {
        return f.start(f.outbox.relay().pollInterval(Duration.ofHours(1)).route(queue, message -> {}));
    }

    private void awaitSleep() {
        await().during(Duration.ofMillis(50)).until(() -> f.db.column(SLEEPERS).size() == 1);
    }

    private PGConnection listen() throws SQLException {
        Connection listener = f.db.begin();
        TestDatabase.execute(listener, "listen afterword_" + f.db.count("select 'afterword.log'::regclass::oid"));
        listener.commit();
        return listener.unwrap(PGConnection.class);
    }

    @Test
    void commitWakesEverySleepingRelayBesideAnOpenWriter() throws SQLException {
        var other = OutboxQueue.of("other", Integer.class);
        f.outbox.stage(f.db.begin(), NUMBERS, 0);
        sleeper(NUMBERS);
        sleeper(other);
        for (int n = 1; n <= 10; n++) {
            awaitSleep();
            f.db.execute("select afterword.stage(?, '1')", (n % 2 == 0 ? NUMBERS : other).name());
            f.awaitCount("completed", n);
        }
    }

    @Test
    void aCommitThroughTheRelaysOwnOutboxNeedsNoNotification() {
        f.db.execute("alter table afterword.log disable trigger wake_relays");
        sleeper(NUMBERS);
        awaitSleep();

        f.stage(NUMBERS.message(1));
        f.awaitCount("completed", 1);
    }

    @Test
    void writersNotifyOnlyWhileARelaySleeps() throws SQLException {
        PGConnection listener = listen();
        f.stage(NUMBERS.message(1));
        assertThat(listener.getNotifications(200)).isEmpty();

        Connection sleeping = f.db.begin();
        TestDatabase.execute(sleeping, "select pg_advisory_lock(afterword.lock_id('sleep'))");
        f.stage(100, NUMBERS::message);
        assertThat(listener.getNotifications(60_000)).hasSize(1);
    }

    @Test
    void onlyTheStartOfABurstNotifiesUntilTheRelaySleepsAgain() throws SQLException {
        PGConnection listener = listen();
        Connection sleeping = f.db.begin();
        sleeping.setAutoCommit(true);
        for (int sleeps = 0; sleeps < 2; sleeps++) {
            assertThat(TestDatabase.execute(sleeping, "select afterword.begin_sleep()"))
                    .containsExactly("MINE");
            for (int n = 0; n < 30; n++) {
                f.stage(NUMBERS.message(n));
            }
            TestDatabase.execute((Connection) listener, "commit");

            assertThat(listener.getNotifications(60_000)).hasSizeBetween(1, 8);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"set constraints all deferred", "set constraints all immediate"})
    void anXaTransactionCommitsWhileARelaySleeps(String before) throws Exception {
        f.receive();
        var source = new PGXADataSource();
        source.setUrl(f.db.url());
        XAConnection xa = source.getXAConnection();
        f.db.closing(xa::close);
        Connection tx = xa.getConnection();
        var xid = new Branch(f.db.name());
        awaitSleep();

        xa.getXAResource().start(xid, XAResource.TMNOFLAGS);
        TestDatabase.execute(tx, before);
        f.outbox.stage(tx, NUMBERS, 1);
        xa.getXAResource().end(xid, XAResource.TMSUCCESS);
        xa.getXAResource().prepare(xid);
        xa.getXAResource().commit(xid, false);

        f.awaitCount("completed", 1);
    }

    private record Branch(String name) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return name.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    @Test
    void anApplicationsAdvisoryLocksNeitherWaitForARelayNorStopIt() throws SQLException {
        sleeper(NUMBERS);
        awaitSleep();

        assertThat(TestDatabase.execute(f.db.begin(), """
                select bool_and(pg_try_advisory_xact_lock(id) and pg_try_advisory_xact_lock(id, 0))
                from (select oid::integer from pg_class where relnamespace = 'afterword'::regnamespace
                    union select generate_series(0, 100)) ids (id)
                """)).containsExactly(true);
        f.stage(NUMBERS.message(1).withKey("k"));
        f.awaitCount("completed", 1);
    }

    @Test
    void listensAgainWhenItsBackendIsTerminated() {
        sleeper(NUMBERS);
        awaitSleep();
        Object backend = f.db.column(SLEEPERS).get(0);
        f.db.execute("select pg_terminate_backend(?)", backend);

        await().until(() -> f.db.column(SLEEPERS), pids -> pids.size() == 1 && !pids.contains(backend));
        f.db.execute("select afterword.stage('numbers', '1')");
        f.awaitCount("completed", 1);
    }

    @Test
    void behindPgBouncerItPollsAndLeaksNoLock() throws IOException {
        var bouncer = f.db.closing(new PgBouncer(f.db.port(), "postgres"));
        var pooled = Outbox.on(f.db.pool(config -> config.setJdbcUrl(bouncer.url(f.db.name()))));
        f.start(pooled.relay().route(NUMBERS, message -> {}));
        for (int n = 1; n <= 20; n++) {
            pooled.inTransaction(tx -> pooled.stage(tx, NUMBERS, 1));
            f.awaitCount("completed", n);
            assertThat(f.db.column(SLEEPERS)).isEmpty();
        }
    }

    @Test
    void poolOfOneConnectionIsEnough() {
        var outbox = Outbox.on(f.db.pool(config -> config.setMaximumPoolSize(1)));
        f.start(outbox.relay().route(NUMBERS, message -> {}));
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, 1));

        f.awaitCount("completed", 1);
    }
}
