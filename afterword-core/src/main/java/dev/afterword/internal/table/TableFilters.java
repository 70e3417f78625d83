package dev.afterword.internal.table;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Turns an operator's selection into a condition on the user's table. */
record TableFilters(RowIds rowIds) {
    /** Other programs may leave the times null. */
    static final String SENT_AT = "coalesce({dispatched_at}, {created_at})";

    static final String STAGED_AT = "coalesce({true created_at}, 'epoch')";

    static final String DIED_AT = "coalesce({failed_at}, {created_at}, 'epoch')";

    /**
     * One line, and never empty, so that it comes back from a form or a command line as it was. Node writes "Error: "
     * before every plain error, so that word alone tells no two causes apart.
     */
    static final String CAUSE = "coalesce(" + Rows.STATUS_CODE
            + ", substring({error_message} from '^(?:Error: )?[^:\\r\\n]{1,100}'), 'unknown')";

    Filter of(Selection selection) {
        refuseTenant(selection.tenant());
        boolean waiting = selection.kind() == Selection.Kind.WAITING;
        String time = waiting ? STAGED_AT : selection.sent() ? SENT_AT : DIED_AT;
        Filter filter = Filter.where(
                        "{status} = " + (waiting ? "{pending}" : selection.sent() ? "{completed}" : "{failed}"))
                .and("{queue} = ?", selection.queue())
                .and(CAUSE + " = ?", selection.cause())
                .and(time + " >= ?::timestamptz", selection.since())
                .and(time + " < ?::timestamptz", selection.until());
        return selection.ids().isEmpty()
                ? filter
                : among(filter, rowIds.of(selection.ids()).values());
    }

    static Filter inBackoff(@Nullable String queue) {
        return Filter.where("{status} = {pending} and {processing_started_at} is not null")
                .and("{queue} = ?", queue);
    }

    static void refuseTenant(@Nullable String tenant) {
        if (tenant != null) {
            throw new IllegalArgumentException("A table of your own has no tenants to select by");
        }
    }

    /** Narrows a filter to the rows with these ids of their own. */
    static Filter among(Filter filter, Collection<String> ids) {
        return filter.and("{id} = any (?::{id type}[])", ids.toArray(String[]::new));
    }
}
