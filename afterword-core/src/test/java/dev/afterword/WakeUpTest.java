package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.PgBouncer;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;

class WakeUpTest {
    private static final String SLEEPERS = """
            select pid from pg_locks
            where locktype = 'advisory' and classid = 'afterword.log'::regclass and mode = 'ExclusiveLock'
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
            f.stage((n % 2 == 0 ? NUMBERS : other).message(n));
            f.awaitCount("completed", n);
        }
    }

    @Test
    void writersNotifyOnlyWhileARelaySleeps() throws SQLException {
        PGConnection listener = listen();
        f.stage(NUMBERS.message(1));
        assertThat(listener.getNotifications(200)).isEmpty();

        Connection sleeping = f.db.begin();
        TestDatabase.execute(sleeping, "select pg_advisory_lock('afterword.log'::regclass::oid::integer, 0)");
        f.outbox.inTransaction(tx -> {
            TestDatabase.execute(tx, "set local afterword_wake.enabled = off");
            f.outbox.stage(tx, NUMBERS, 2);
        });
        assertThat(listener.getNotifications(200)).isEmpty();

        f.stage(100, NUMBERS::message);
        assertThat(listener.getNotifications(60_000)).hasSize(1);
    }

    @Test
    void listensAgainWhenItsBackendIsTerminated() {
        sleeper(NUMBERS);
        awaitSleep();
        Object backend = f.db.column(SLEEPERS).get(0);
        f.db.execute("select pg_terminate_backend(?)", backend);

        await().until(() -> f.db.column(SLEEPERS), pids -> pids.size() == 1 && !pids.contains(backend));
        f.stage(NUMBERS.message(1));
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
