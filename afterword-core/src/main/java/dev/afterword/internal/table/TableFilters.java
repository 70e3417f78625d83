package dev.afterword.internal.table;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import java.util.List;
import java.util.UUID;

/** Selections as conditions on the table. */
final class TableFilters {
    /** Other programs may leave the times null. */
    static final String SENT_AT = "coalesce(dispatched_at, created_at)";

    static final String DIED_AT = "coalesce(failed_at, created_at, 'epoch')";

    /** One line, and never empty, so that it comes back from a form or a command line as it was. */
    static final String CAUSE =
            "coalesce(" + Rows.STATUS_CODE + ", substring(error_message from '^[^:\\r\\n]{1,100}'), 'unknown')";

    private TableFilters() {}

    static Filter of(Selection selection) {
        String time = selection.sent() ? SENT_AT : DIED_AT;
        return among(Filter.where(selection.sent() ? "status = 'completed'" : "status = 'failed'"), selection.ids())
                .and("queue = ?", selection.queue())
                .and(CAUSE + " = ?", selection.cause())
                .and(time + " >= ?", selection.since())
                .and(time + " < ?", selection.until());
    }

    /** With no ids, any row of the filter will do. */
    static Filter among(Filter filter, List<UUID> ids) {
        return filter.andIds("id = any (?::uuid[])", ids);
    }
}
