package dev.afterword.internal.log;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;

/** Turns an operator's selection into a condition on the log's tables. */
final class LogFilters {
    private LogFilters() {}

    /** On a batch {@code b}. */
    static Filter dead(Selection selection) {
        return Filter.where("b.dead_at is not null")
                .and("b.queue = ?", selection.queue())
                .and("b.cause = ?", selection.cause())
                .and("b.dead_at >= ?", selection.since())
                .and("b.dead_at < ?", selection.until())
                .and("(select tenant from afterword.log_row(lower(b.seqs))) = ?", selection.tenant())
                .andIds(
                        "afterword.width(b.seqs) = 1 and lower(b.seqs) = any (array("
                                + "select seq from afterword.retained where id = any (?::uuid[])))",
                        selection.ids());
    }

    /** On a receipt {@code r}. A receipt may mix tenants, so the caller narrows it by the tenant. */
    static Filter sent(Selection selection) {
        return Filter.where("not r.discarded and r.queue <> ''")
                .and("r.queue = ?", selection.queue())
                .and("r.settled_at >= ?", selection.since())
                .and("r.settled_at < ?", selection.until());
    }

    /** On a row {@code s} of the view {@code stored}, for a selection that has ids. */
    static Filter named(Selection selection) {
        boolean waiting = selection.kind() == Selection.Kind.WAITING;
        String time = waiting ? "s.created_at" : "s.finished_at";
        return Filter.where("true")
                .andIds("s.id = any (?::uuid[])", selection.ids())
                .and("s.status = ?", waiting ? "pending" : selection.sent() ? "completed" : "failed")
                .and("s.queue || '' = ?", selection.queue())
                .and("s.tenant = ?", selection.tenant())
                .and("s.cause || '' = ?", selection.cause())
                .and("(" + time + " >= ?) is true", selection.since())
                .and("(" + time + " < ?) is true", selection.until());
    }
}
