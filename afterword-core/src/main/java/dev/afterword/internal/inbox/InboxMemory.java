package dev.afterword.internal.inbox;

import dev.afterword.AfterwordException;
import dev.afterword.Inbox;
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

/** Forgets old ids. It works apart from the consumers' transactions, so it can neither slow nor abort them. */
public final class InboxMemory {
    public static final Duration DEFAULT = Duration.ofDays(30);

    private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);
    private static final long EVERY = Duration.ofMinutes(1).toNanos();
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int BATCH = 5000;
    private static final String DECLARE = """
            insert into afterword.inbox_consumer as c values (?, ?)
            on conflict (name) do update set memory = excluded.memory where c.memory <> excluded.memory
            """;
    private static final String FORGET = """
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
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private volatile long nextSweep = System.nanoTime();

    public InboxMemory(Database database, Duration memory) {
        this.database = database.withTimeout(PATIENCE);
        this.memory = memory;
    }

    /** The shortest memory of any consumer in this database. */
    public static Optional<Duration> shortest(Database database) {
        return Migrations.INBOX.installed(database) == 0
                ? Optional.empty()
                : database.query(SHORTEST, row -> Duration.ofMillis(Math.round(row.getDouble(1) * 1000))).stream()
                        .findFirst();
    }

    /** Notes that this consumer has had an event, and starts a sweep if one is due. */
    public void used(String consumer) {
        consumers.add(consumer);
        if (System.nanoTime() - nextSweep >= 0 && sweeping.compareAndSet(false, true)) {
            Threads.daemon("afterword-inbox-pruner", this::sweep).start();
        }
    }

    public long prune() {
        for (String consumer : List.copyOf(consumers)) {
            database.transaction(tx -> Sql.run(tx, database.sql(DECLARE), consumer, memory));
            consumers.remove(consumer);
        }
        long total = 0;
        long deleted;
        do {
            deleted = database.transaction(tx -> Sql.run(tx, database.sql(FORGET), BATCH, BATCH));
            total += deleted;
        } while (deleted == BATCH);
        return total;
    }

    private void sweep() {
        try {
            prune();
        } catch (AfterwordException e) {
            LOG.warn("Could not prune the inbox, and will try again: {}", e.getMessage());
        } finally {
            nextSweep = System.nanoTime() + Math.min(EVERY, memory.toNanos());
            sweeping.set(false);
        }
    }
}
