package dev.afterword.internal.table;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import java.util.List;

/** Turns an operator's selection into a condition on the user's table. */
record TableFilters(RowIds rowIds) {
    /** Other programs may leave the times null. */
    static final String SENT_AT = "coalesce({dispatched_at}, {created_at})";

    static final String DIED_AT = "coalesce({failed_at}, {created_at}, 'epoch')";

    /** One line, and never empty, so that it comes back from a form or a command line as it was. */
    static final String CAUSE =
            "coalesce(" + Rows.STATUS_CODE + ", substring({error_message} from '^[^:\\r\\n]{1,100}'), 'unknown')";

    Filter of(Selection selection) {
        String time = selection.sent() ? SENT_AT : DIED_AT;
        Filter filter = Filter.where(selection.sent() ? "{status} = {completed}" : "{status} = {failed}")
                .and("{queue} = ?", selection.queue())
                .and(CAUSE + " = ?", selection.cause())
                .and(time + " >= ?::timestamptz", selection.since())
                .and(time + " < ?::timestamptz", selection.until());
        return selection.ids().isEmpty() ? filter : among(filter, rowIds.of(selection.ids()));
    }

    /** Narrows a filter to the rows with these ids of their own. */
    static Filter among(Filter filter, List<String> ids) {
        return filter.and("{id} = any (?::{id type}[])", ids.toArray(String[]::new));
    }
}
