package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sequence order is not commit order, and sequences and transaction ids do not last for ever. */
class CursorTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @Test
    void lateCommitIsDeliveredAndHoldsNoOneUp() throws SQLException {
        var received = f.receive();
        Connection late = f.db.begin();
        f.outbox.stage(late, NUMBERS, 1);
        f.stage(NUMBERS.message(2));
        f.awaitCount("completed", 1);

        late.commit();

        f.awaitCount("completed", 2);
        assertThat(received).containsExactly(2, 1);
    }

    @Test
    void lateCommitIsPendingUntilARelaySeesIt() throws SQLException {
        Connection late = f.db.begin();
        UUID id = f.outbox.stage(late, NUMBERS, 1);
        f.stage(NUMBERS.message(2));
        f.outbox.relay().route(NUMBERS, message -> {}).drain();
        late.commit();

        assertThat(f.field(id, "status")).isEqualTo("pending");
    }

    @Test
    void preparedTransactionIsWaitedFor() throws SQLException {
        var received = new ConcurrentLinkedQueue<Integer>();
        f.start(f.outbox.relay().wakeUps(false).route(NUMBERS, message -> received.add(message.payload())));
        Connection xa = f.db.begin();
        f.outbox.stage(xa, NUMBERS, 1);
        TestDatabase.execute(xa, "prepare transaction 'late'");
        for (int n = 2; n <= 4; n++) {
            f.stage(NUMBERS.message(n));
            f.awaitCount("completed", n - 1);
        }

        f.db.execute("commit prepared 'late'");

        f.awaitCount("completed", 4);
        assertThat(received).containsExactly(2, 3, 4, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void stagingRepairsAResetSequence(int batch) {
        var received = f.receive();
        f.stage(10, NUMBERS::message);
        f.awaitCount("completed", 10);
        f.outbox.admin().prune(Duration.ZERO, null);
        assertThat(f.count("completed")).isZero();
        f.db.execute("alter sequence afterword.log_seq restart");

        f.stage(batch, n -> NUMBERS.message(10 + n));

        await().untilAsserted(() -> assertThat(received).containsExactlyInAnyOrderElementsOf(range(0, 10 + batch)));
    }

    @Test
    void resetSequenceThatMeetsUnsealedRowsIsRefusedUntilMigrate() {
        f.stage(3, NUMBERS::message);
        f.db.execute("select setval('afterword.log_seq', 1)");

        assertThatThrownBy(() -> f.stage(NUMBERS.message(3))).hasMessageContaining("sequence_was_reset");
        f.outbox.migrate();
        f.stage(NUMBERS.message(3));

        f.receive();
        f.awaitCount("completed", 4);
    }

    @Test
    void jumpOfABillionIsOneGapAndIsForgotten() throws SQLException {
        f.receive();
        Connection open = f.db.begin();
        TestDatabase.execute(open, "select pg_current_xact_id()");
        f.db.execute("select setval('afterword.log_seq', 1000000000)");
        f.stage(NUMBERS.message(1));
        f.awaitCount("completed", 1);
        assertThat(f.db.count("select count(*) from afterword.gap")).isOne();

        open.rollback();

        await().until(() -> f.db.count("select count(*) from afterword.gap") == 0);
    }

    @Test
    void gapsAreNotProbedAgainWhileTheirWritersRun() throws SQLException {
        Connection hourLong = f.db.begin();
        f.outbox.stage(hourLong, NUMBERS, 0);
        f.db.execute(
                "select afterword.stage('numbers', '1'), nextval('afterword.log_seq') from generate_series(1, 2000)");
        for (int i = 0; i < 3; i++) {
            f.db.execute("select afterword.seal(10000)");
        }
        assertThat(f.db.count("select count(*) from afterword.gap")).isGreaterThanOrEqualTo(2000);

        Connection pass = f.db.begin();
        TestDatabase.execute(pass, "select afterword.seal(10000)");
        var scans = TestDatabase.execute(pass, "select idx_scan from pg_stat_xact_user_tables where relname = 'log_0'");
        pass.commit();
        assertThat((Long) scans.get(0)).isLessThan(2000);

        hourLong.commit();
        f.receive();
        f.awaitCount("completed", 2001);
    }

    @Test
    void claimKeepsToItsLimitWhateverTheStatistics() {
        f.db.execute("analyze afterword.log, afterword.batch");
        f.stage(10_000, n -> NUMBERS.message(n).withDelay(Duration.ofMillis(-n)));
        var entered = new AtomicInteger();
        f.start(RouteOptions.DEFAULT.withConcurrency(10), message -> {
            entered.incrementAndGet();
            new CountDownLatch(1).await();
        });

        await().until(() -> entered.get() == 10);
        assertThat(f.count("processing")).isEqualTo(10);
    }

    @Test
    void deliversUnderAnOldSnapshot() throws SQLException {
        Connection report = f.db.begin();
        report.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        TestDatabase.execute(report, "select count(*) from afterword.messages");
        var received = f.receive();
        for (int n = 0; n < 500; n++) {
            f.stage(NUMBERS.message(n));
        }

        f.awaitCount("completed", 500);
        assertThat(received).hasSize(500);
    }
}
