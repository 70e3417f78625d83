package dev.afterword.internal.log;

import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.StoreAdmin.Step;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the statements of pruning and erasure, each in a transaction that gives up if it waits too long for a lock. */
record CleanupSql(AdminSql sql, Duration lockTimeout) {
    <R> List<R> query(String statement, Sql.Row<R> row, @Nullable Object... parameters) {
        return sql.query("set local lock_timeout = " + lockTimeout.toMillis() + "; " + statement, row, parameters);
    }

    long number(String statement, @Nullable Object... parameters) {
        return query(statement, row -> row.getLong(1), parameters).get(0);
    }

    boolean truth(String statement, @Nullable Object... parameters) {
        return query(statement, row -> row.getBoolean(1), parameters).get(0);
    }

    /** The result of a step in work that is over once a step changes nothing. */
    static Optional<Step> unlessZero(long changed) {
        return changed == 0 ? Optional.empty() : Optional.of(new Step(changed, List.of()));
    }
}
