package dev.afterword.internal.log;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an operator's statements on the log, each in a transaction of its own with planner settings that suit it. */
record AdminSql(Database database) {
    // Statistics lag behind these tables, and a scan of the log is never right. The script goes to the server whole,
    // so an operator's process that freezes leaves no lock behind.
    private static final String BEGIN = """
            begin isolation level read committed;
            set local enable_seqscan = off; set local enable_bitmapscan = off; set local jit = off;
            set local plan_cache_mode = force_custom_plan; set local work_mem = '32MB';
            """;

    <R> List<R> query(String statement, Sql.Row<R> row, @Nullable Object... parameters) {
        return database.query(BEGIN + statement + "; commit", row, parameters);
    }

    <R> List<R> query(String statement, Sql.Row<R> row, Filter filter, @Nullable Object... after) {
        return query(filter.into(statement), row, filter.followedBy(after));
    }
}
