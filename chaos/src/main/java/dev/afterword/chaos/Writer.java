package dev.afterword.chaos;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Business transactions that stage or publish messages and write them into the ledger. One in ten rolls back. */
final class Writer {
    private static final int KEYS = 100;
    private static final int MOST_IN_A_TRANSACTION = 32;

    private final int number;
    private final Random random;
    private final boolean onLog;
    private final DataSource source;
    private final Outbox outbox;
    private final Progress progress;

    Writer(int number, Plan plan, DataSource source, Progress progress) {
        this.number = number;
        this.source = source;
        this.progress = progress;
        random = new Random(plan.seed() * 100 + number);
        onLog = plan.store() == StoreKind.LOG;
        outbox = plan.store().outbox(source);
    }

    void write() throws SQLException, InterruptedException {
        write(random.nextInt(50) == 0 ? random.nextInt(200) : 0, random.nextInt(10) == 0);
    }

    /** One transaction, which stays open for this many milliseconds after it has staged. */
    void write(long pause, boolean rollBack) throws SQLException, InterruptedException {
        List<Draft> drafts = IntStream.rangeClosed(0, random.nextInt(MOST_IN_A_TRANSACTION))
                .mapToObj(n -> draft())
                .toList();
        List<Event> events =
                drafts.stream().map(draft -> (Event) draft.payload()).toList();
        boolean committed = false;
        try (Connection tx = source.getConnection()) {
            tx.setAutoCommit(false);
            // This writer's last commit may have gone unanswered and still be running; keys need it to end first.
            TestDatabase.execute(tx, "select pg_advisory_xact_lock(?)", number);
            List<UUID> ids = outbox.stageAll(tx, drafts);
            Ledger.write(tx, ids, drafts);
            Thread.sleep(pause);
            if (rollBack) {
                tx.rollback();
            } else {
                tx.commit();
                committed = true;
                progress.committed(drafts.size());
            }
        } finally {
            if (!committed) {
                events.forEach(event -> progress.ended(event.serial()));
            }
        }
    }

    private Draft draft() {
        int kind = random.nextInt(100);
        int luck = random.nextInt(2000);
        int failures = luck == 0 ? Event.ATTEMPTS : luck < 40 ? 1 + luck % 2 : 0;
        int lot = random.nextInt(KEYS);
        boolean published = onLog && random.nextInt(4) == 0;
        String key = onLog && kind < 40 ? number + (published ? "-published-" : "-") + lot : null;
        boolean delayed = onLog && kind >= 95;
        var event = new Event(progress.nextSerial(), key, failures);
        progress.staged(event.serial(), key == null && !delayed && failures == 0);
        Draft draft = published
                ? Event.TOPICS.get(random.nextInt(2)).message(event).withTenant(Event.TENANTS.get(random.nextInt(2)))
                : (lot < KEYS / 20 ? Event.SINGLY : Event.IN_BATCHES).message(event);
        if (key != null) {
            return draft.withKey(key);
        }
        return delayed
                ? draft.withDelay(Duration.ofMillis(random.nextInt(2000)))
                : draft.withPriority(kind % 10 == 0 ? 1 + kind % 3 : 0);
    }
}
