package dev.afterword.internal.table;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an operator's statements on the user's table, each in a transaction of its own. */
record TableSql(Database database, OwnTable table) {
    <R> List<R> query(String template, Sql.Row<R> row, @Nullable Object... parameters) {
        String script = "{begin} " + template + "; commit";
        return database.connected(connection -> Sql.query(connection, table.sql(connection, script), row, parameters));
    }

    <R> List<R> query(String template, Sql.Row<R> row, Filter filter, @Nullable Object... later) {
        return query(filter.into(template), row, filter.followedBy(later));
    }

    Layout check() {
        return database.connected(table::check);
    }

    Layout layout() {
        return database.connected(table::layout);
    }
}
