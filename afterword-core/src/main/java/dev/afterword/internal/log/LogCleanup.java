package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.admin.Erasure;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Cleanup;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.internal.store.StoreAdmin.Step;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prunes and erases the log. The work itself is in pruning.sql, segments.sql and erasure.sql. */
final class LogCleanup implements Cleanup {
    /** Longer than any step of another pruner takes. A longer wait fails, so that it is reported. */
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(10);

    // Skips from queue to queue in the index, and reads only the oldest receipt of each.
    private static final String QUEUES = """
            with recursive oldest as (
                (select queue, settled_at from afterword.receipt order by 1, 2 limit 1)
                union all
                select next.* from oldest, lateral (
                    select queue, settled_at from afterword.receipt where queue > oldest.queue order by 1, 2 limit 1) next)
            select queue from oldest where settled_at < ?
            """;
    private static final String EXPIRE = "select afterword.expire(?::text[], ?, ?)";
    private static final String OLD_CURSORS = """
            with deleted as (
                delete from afterword.cursor where version = any (array(
                    select version from afterword.cursor
                    where version > ? and version < (select max(version) from afterword.cursor)
                    order by version limit ? for update skip locked))
                returning version)
            select count(*), max(version) from deleted
            """;
    private static final String FORGET_QUEUES = "select afterword.forget_queues(?)";

    private final Database database;
    private final CleanupSql sql;

    LogCleanup(Database database) {
        this.database = database.withTimeout(StoreAdmin.TIMEOUT);
        sql = new CleanupSql(new AdminSql(this.database), LOCK_TIMEOUT);
    }

    @Override
    public List<String> queuesSettledBefore(Instant time) {
        return sql.query(QUEUES, row -> row.getString(1), time);
    }

    @Override
    public Steps prune(Instant before, List<String> queues, @Nullable Consumer<List<Message<byte[]>>> archiver) {
        if (archiver != null) {
            return new LogArchiving(sql, before, queues, archiver);
        }
        String[] names = queues.toArray(String[]::new);
        return most -> CleanupSql.unlessZero(sql.number(EXPIRE, names, before, most));
    }

    @Override
    public void reclaimSpace(Duration retention, Consumer<Steps> runner) {
        new GarbageCollector(sql, retention, runner).collect();
        runner.accept(oldCursors());
        runner.accept(most -> CleanupSql.unlessZero(sql.number(FORGET_QUEUES, most)));
    }

    @Override
    public Steps erase(Erasure erasure, boolean dryRun) {
        return new LogErasure(new AdminSql(database), erasure, dryRun);
    }

    /** Deletes the versions of the cursor that a newer one has replaced. */
    private Steps oldCursors() {
        var last = new AtomicLong();
        return most -> {
            long[] deleted = sql.query(
                            OLD_CURSORS, row -> new long[] {row.getLong(1), row.getLong(2)}, last.get(), most)
                    .get(0);
            last.set(deleted[1]);
            return deleted[0] < most ? Optional.empty() : Optional.of(Step.NOTHING);
        };
    }
}
