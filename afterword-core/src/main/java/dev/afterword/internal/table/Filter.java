package dev.afterword.internal.table;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A selection as a condition on the table. */
record Filter(String condition, List<Object> values) {
    /** Other programs may leave the times null. */
    static final String SENT_AT = "coalesce(dispatched_at, created_at)";

    static final String DIED_AT = "coalesce(failed_at, created_at, 'epoch')";
    static final String CAUSE = "coalesce(" + Rows.STATUS_CODE + ", left(split_part(error_message, ':', 1), 100), '')";

    static Filter of(Selection selection) {
        String time = selection.sent() ? SENT_AT : DIED_AT;
        return new Filter(selection.sent() ? "status = 'completed'" : "status = 'failed'", List.of())
                .withIds(selection.ids())
                .and("queue = ?", selection.queue())
                .and(CAUSE + " = ?", selection.cause())
                .and(time + " >= ?", selection.since())
                .and(time + " < ?", selection.until());
    }

    /** With no ids, any row will do. */
    Filter withIds(List<UUID> ids) {
        return and("id = any (?::uuid[])", ids.isEmpty() ? null : Rows.texts(ids));
    }

    /** Adds a condition, unless its value is null. */
    Filter and(String more, @Nullable Object value) {
        return value == null
                ? this
                : new Filter(
                        condition + " and " + more,
                        Stream.concat(values.stream(), Stream.of(value)).toList());
    }

    /** Runs a statement in which {@code {selected}} stands for the condition, ahead of any other parameter. */
    <R> List<R> query(Database database, OwnTable table, String template, Sql.Row<R> row, Object... later) {
        Object[] parameters = Stream.concat(values.stream(), Stream.of(later)).toArray();
        return table.query(database, template.replace("{selected}", condition), row, parameters);
    }
}
