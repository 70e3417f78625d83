package dev.afterword.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Beside a large backlog full scans are rare, and a replay must not wait for the next one. */
class BacklogScanTest {
    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    private final AtomicLong clock = new AtomicLong();
    private final AtomicLong tick = new AtomicLong(Duration.ofMillis(100).toNanos());
    private final BacklogScan scan = new BacklogScan(
            new OwnTable(new TableName(OutboxJobs.NAME), TableSettings.NONE),
            Duration.ofSeconds(30),
            () -> clock.addAndGet(tick.get()));

    @ParameterizedTest
    @CsvSource({"failed, 2 hours", "completed, 2 days"})
    void replayIsNoticedWithinASecond(String status, String age) throws SQLException {
        fillAndScan(status, age);
        db.execute("update outbox_jobs set status = 'pending' where queue = 'replayed'");

        assertThat(scanASecondLater().groups())
                .anyMatch(group -> group.range().queue().equals("replayed"));
    }

    @Test
    void newDeadLetterCausesNoFullScan() throws SQLException {
        fillAndScan("completed", "2 hours");
        db.execute("update outbox_jobs set status = 'failed', failed_at = now() where queue = 'replayed'");

        assertThat(scanASecondLater().full()).isFalse();
    }

    private void fillAndScan(String status, String age) throws SQLException {
        db.execute(OutboxJobs.CREATE);
        db.execute("""
                insert into outbox_jobs (id, queue, payload, created_at)
                select gen_random_uuid(), 'stuck', '1', now() - n * interval '1 second' from generate_series(1, 40000) n;
                insert into outbox_jobs (id, queue, payload, status, created_at)
                values (gen_random_uuid(), 'replayed', '1', '%s', now() - interval '%s')
                """.formatted(status, age));
        try (var connection = db.dataSource().getConnection()) {
            assertThat(scan.scan(connection).full()).isTrue();
        }
        tick.set(0);
    }

    private BacklogScan.Result scanASecondLater() throws SQLException {
        clock.addAndGet(Duration.ofSeconds(1).toNanos());
        try (var connection = db.dataSource().getConnection()) {
            return scan.scan(connection);
        }
    }
}
