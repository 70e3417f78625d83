package dev.afterword.internal.log;

import dev.afterword.admin.Selection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A condition and the values that it binds. */
record Filter(String sql, List<Object> values) {
    static final Filter NONE = new Filter("true", List.of());

    /** On a parcel {@code p}. */
    static Filter dead(Selection selection) {
        return new Filter("p.dead_at is not null", List.of())
                .and("p.queue = ?", selection.queue())
                .and("p.cause = ?", selection.cause())
                .and("p.dead_at >= ?", selection.since())
                .and("p.dead_at < ?", selection.until())
                .and(
                        "p.size = 1 and lower(p.seqs) = any (array(select seq from afterword.log where id = any (?::uuid[])))",
                        selection.ids().isEmpty() ? null : ids(selection));
    }

    /** On a receipt {@code r}; it leaves the selection's ids to the caller. */
    static Filter sent(Selection selection) {
        // Written so that it cannot be taken for a reason to use the other index.
        return new Filter("r.discarded is not true", List.of())
                .and("r.queue = ?", selection.queue())
                .and("r.settled_at >= ?", selection.since())
                .and("r.settled_at < ?", selection.until());
    }

    private static Object ids(Selection selection) {
        return selection.ids().stream().map(UUID::toString).toArray(String[]::new);
    }

    Filter andIds(Selection selection) {
        return and("m.id = any (?::uuid[])", ids(selection));
    }

    /** Adds a condition with one parameter, unless its value is null. */
    Filter and(String condition, @Nullable Object value) {
        return value == null
                ? this
                : new Filter(
                        sql + " and " + condition,
                        Stream.concat(values.stream(), Stream.of(value)).toList());
    }

    /** The statement with this condition in place of {@code :filter}, which must come before its other parameters. */
    String into(String statement) {
        return statement.replace(":filter", sql);
    }
}
