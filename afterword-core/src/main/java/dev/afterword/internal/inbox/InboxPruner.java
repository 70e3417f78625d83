package dev.afterword.internal.inbox;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the inbox's ids once they are older than their consumer's memory. It uses transactions of its own, so that it
 * can neither slow nor abort those of the consumers.
 */
public final class InboxPruner {
    public static final Duration DEFAULT_MEMORY = Duration.ofDays(30);

    private static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Inbox");
    private static final long INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final int BATCH = 5000;
    private static final String STORE_MEMORY = """
            insert into afterword.inbox_consumer as c values (?, ?)
            on conflict (name) do update set memory = excluded.memory where c.memory <> excluded.memory
            """;
    private static final String DELETE_OLD = """
            delete from afterword.inbox where ctid = any (array(
                select old.ctid from afterword.inbox_consumer c, lateral (
                    select ctid from afterword.inbox where consumer = c.name and seen_at < now() - c.memory
                    order by seen_at limit ? for update skip locked) old
                limit ?))
            """;
    private static final String SHORTEST = """
            select date_part('epoch', memory) from afterword.inbox_consumer order by memory limit 1
            """;

    private final Database database;
    private final Duration memory;
    private final Set<String> consumers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile long nextRun = System.nanoTime();

    public InboxPruner(Database database, Duration memory) {
        this.database = database.withTimeout(TIMEOUT);
        this.memory = memory;
    }

    /** The shortest memory of any consumer in this database. */
    public static Optional<Duration> shortestMemory(Database database) {
        return Migrations.INBOX.installed(database) == 0
                ? Optional.empty()
                : database.query(SHORTEST, row -> Duration.ofMillis(Math.round(row.getDouble(1) * 1000))).stream()
                        .findFirst();
    }

    /** Makes the next run store this inbox's memory for the consumer. */
    public void include(String consumer) {
        consumers.add(consumer);
    }

    /** Notes that this consumer has had an event, and starts to prune in the background if that is due. */
    public void used(String consumer) {
        include(consumer);
        if (System.nanoTime() - nextRun >= 0 && running.compareAndSet(false, true)) {
            Threads.daemon("afterword-inbox-pruner", this::pruneInBackground).start();
        }
    }

    /** Stores the memory of the consumers that used this inbox, then deletes old ids and returns how many. */
    public long prune() {
        Migrations.INBOX.check(database);
        for (String consumer : List.copyOf(consumers)) {
            database.transaction(tx -> Sql.run(tx, database.sql(STORE_MEMORY), consumer, memory));
            consumers.remove(consumer);
        }
        long total = 0;
        long deleted;
        do {
            deleted = database.transaction(tx -> Sql.run(tx, database.sql(DELETE_OLD), BATCH, BATCH));
            total += deleted;
        } while (deleted == BATCH);
        return total;
    }

    private void pruneInBackground() {
        try {
            prune();
        } catch (AfterwordException e) {
            LOG.warn("Could not prune the inbox, and will try again: {}", e.getMessage());
        } finally {
            nextRun = System.nanoTime() + Math.min(INTERVAL_NANOS, memory.toNanos());
            running.set(false);
        }
    }
}
