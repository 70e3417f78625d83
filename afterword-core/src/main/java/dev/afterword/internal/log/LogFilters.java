package dev.afterword.internal.log;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;

/** Selections as conditions on the log's tables. */
final class LogFilters {
    private LogFilters() {}

    /** On a parcel {@code p}. */
    static Filter dead(Selection selection) {
        return Filter.where("p.dead_at is not null")
                .and("p.queue = ?", selection.queue())
                .and("p.cause = ?", selection.cause())
                .and("p.dead_at >= ?", selection.since())
                .and("p.dead_at < ?", selection.until())
                .andIds(
                        "afterword.width(p.seqs) = 1 and lower(p.seqs) = any (array(select seq from afterword.retained where id = any (?::uuid[])))",
                        selection.ids());
    }

    /** On a receipt {@code r} and, if the selection has ids, a row {@code m} of the log. */
    static Filter sent(Selection selection) {
        // Written so that it cannot be taken for a reason to use the other index.
        return Filter.where("r.discarded is not true")
                .and("r.queue = ?", selection.queue())
                .and("r.settled_at >= ?", selection.since())
                .and("r.settled_at < ?", selection.until())
                .andIds("m.id = any (?::uuid[])", selection.ids());
    }
}
