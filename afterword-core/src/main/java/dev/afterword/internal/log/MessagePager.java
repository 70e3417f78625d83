package dev.afterword.internal.log;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Walks through dead letters or receipts, oldest first and without locks, and hands out their messages' numbers. */
final class MessagePager {
    private static final int PAGE = 2000;

    private static final String DEAD = """
            select dead_at as at, lower(seqs) as first, seqs from afterword.batch p
            where :filter and dead_at >= ? and (dead_at, lower(seqs)) > (?, ?) order by dead_at, lower(seqs) limit ?
            """;
    private static final String SETTLED = """
            select settled_at as at, lower(seqs) as first, seqs from afterword.receipt r
            where :filter and settled_at >= ? and (settled_at, lower(seqs)) > (?, ?) order by settled_at, lower(seqs) limit ?
            """;
    private static final String DEAD_BY_ID = """
            select m.seq, m.id, m.created_at from afterword.batch p join afterword.retained m on m.seq = lower(p.seqs)
            where :filter order by 1
            """;
    private static final String SENT_BY_ID = """
            select m.seq, m.id, m.created_at from afterword.retained m, afterword.receipts_holding(m.seq) r
            where :filter order by 1
            """;

    private final Function<Group, List<Group>> pages;
    private Iterator<Group> page = Collections.emptyIterator();
    private PrimitiveIterator.OfLong members = LongStream.empty().iterator();
    private Group last = new Group(Instant.EPOCH, 0, "{}");

    private MessagePager(Function<Group, List<Group>> pages) {
        this.pages = pages;
    }

    /** A parcel or receipt, and its place in the walk. */
    private record Group(Instant at, long first, String seqs) {}

    /** A message that was asked for by its id. */
    record Named(long seq, UUID id, Instant stagedAt) {}

    static MessagePager of(AdminSql sql, Selection selection) {
        if (selection.ids().isEmpty()) {
            return selection.sent()
                    ? paged(sql, SETTLED, LogFilters.sent(selection))
                    : paged(sql, DEAD, LogFilters.dead(selection));
        }
        var picker = new MessagePager(after -> List.of());
        picker.members = named(sql, selection).stream().mapToLong(Named::seq).iterator();
        return picker;
    }

    /** Those of the selection's ids that it selects, in staging order. */
    static List<Named> named(AdminSql sql, Selection selection) {
        Filter filter = selection.sent() ? LogFilters.sent(selection) : LogFilters.dead(selection);
        return sql.query(
                selection.sent() ? SENT_BY_ID : DEAD_BY_ID,
                row -> new Named(row.getLong("seq"), row.getObject("id", UUID.class), Sql.instant(row, "created_at")),
                filter);
    }

    private static MessagePager paged(AdminSql sql, String statement, Filter filter) {
        return new MessagePager(after -> sql.query(
                statement,
                row -> new Group(Sql.instant(row, "at"), row.getLong("first"), row.getString("seqs")),
                filter,
                after.at,
                after.at,
                after.first,
                PAGE));
    }

    /** Up to this many numbers; none at the end. */
    long[] next(int most) {
        var picked = LongStream.builder();
        for (int count = 0; count < most && fill(count == 0); count++) {
            picked.add(members.nextLong());
        }
        return picked.build().toArray();
    }

    // A new page is read only between steps: a receipt that a step has yet to empty would be picked again.
    private boolean fill(boolean mayRead) {
        if (members.hasNext()) {
            return true;
        }
        if (!page.hasNext() && mayRead) {
            page = pages.apply(last).iterator();
        }
        if (page.hasNext()) {
            last = page.next();
            SequenceRanges seqs = SequenceRanges.parse(last.seqs);
            members = IntStream.range(0, seqs.runs())
                    .boxed()
                    .flatMapToLong(run -> LongStream.range(seqs.start(run), seqs.end(run)))
                    .iterator();
        }
        return members.hasNext();
    }
}
