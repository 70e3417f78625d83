package dev.afterword.internal.log;

import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Hands out the numbers of a selection's messages a few at a time, oldest first, so that a change can work through a
 * million of them in short transactions. It takes no locks, so the change must check each message again.
 */
final class MessagePager {
    private static final int PAGE = 2000;
    private static final Group START = new Group(Instant.EPOCH, Long.MIN_VALUE, "", "{}");

    private static final String DEAD = """
            select dead_at as at, lower(seqs) as first, queue, seqs from afterword.batch b
            where :filter and dead_at >= ? and (dead_at, lower(seqs), queue) > (?, ?, ?) order by 1, 2, 3 limit ?
            """;
    private static final String SENT = """
            with page as (
                select settled_at as at, lower(seqs) as first, queue, seqs from afterword.receipt r
                where :filter and settled_at >= ? and (settled_at, lower(seqs), queue) > (?, ?, ?) order by 1, 2, 3 limit ?)
            select at, first, queue, afterword.rows_matching(seqs, ?, null, null) as seqs from page order by 1, 2, 3
            """;
    // Relays split and merge waiting batches, so these are all read at once. There is one row for each queue and block.
    private static final String WAITING = """
            with waiting as (
                select queue, seqs from (
                    select * from afterword.batch where ready_at is not null and waiting and key_partition is null
                    union all
                    select * from afterword.batch where ready_at is not null and not waiting and key_partition is null
                    union all
                    select * from afterword.batch where key_partition is not null and dead_at is null) b
                where token is null and :filter),
            withdrawn as materialized (select afterword.to_set(array(select seq from afterword.withdrawal)) as seqs)
            select now() as at, min(lower(run)) as first, queue,
                afterword.rows_matching(range_agg(run) - (select seqs from withdrawn), ?, ?, ?) as seqs
            from waiting, unnest(seqs) run group by queue, afterword.block_start(lower(run)) order by 2, 3
            """;
    private static final String NAMED =
            "select seq, queue, id, created_at from afterword.stored s where :filter order by seq, queue";

    private final Function<Group, List<Group>> pages;
    private Iterator<Group> page = Collections.emptyIterator();
    private PrimitiveIterator.OfLong members = LongStream.empty().iterator();
    private Group last = START;

    private MessagePager(Function<Group, List<Group>> pages) {
        this.pages = pages;
    }

    /** The selected numbers of one batch or receipt, and its place in the order. */
    private record Group(Instant at, long first, String queue, String seqs) {
        LongStream numbers() {
            SequenceRanges ranges = SequenceRanges.parse(seqs);
            return IntStream.range(0, ranges.runs())
                    .boxed()
                    .flatMapToLong(run -> LongStream.range(ranges.start(run), ranges.end(run)));
        }
    }

    /** A message that was asked for by its id, in one of its queues. */
    record Named(long seq, String queue, UUID id, Instant stagedAt) {}

    static MessagePager of(AdminSql sql, Selection selection) {
        if (!selection.ids().isEmpty()) {
            return ofAll(named(sql, selection).stream()
                    .map(one ->
                            new Group(one.stagedAt, one.seq, one.queue, "{[" + one.seq + "," + (one.seq + 1) + ")}"))
                    .toList());
        }
        if (selection.kind() == Selection.Kind.WAITING) {
            return ofAll(waiting(sql, selection));
        }
        return new MessagePager(after -> selection.sent()
                ? sql.query(
                        SENT,
                        MessagePager::group,
                        LogFilters.sent(selection),
                        after.at,
                        after.at,
                        after.first,
                        after.queue,
                        PAGE,
                        selection.tenant())
                : sql.query(
                        DEAD,
                        MessagePager::group,
                        LogFilters.dead(selection),
                        after.at,
                        after.at,
                        after.first,
                        after.queue,
                        PAGE));
    }

    /** Those of the selection's ids that it selects, in staging order. */
    static List<Named> named(AdminSql sql, Selection selection) {
        return sql.query(
                NAMED,
                row -> new Named(
                        row.getLong("seq"),
                        row.getString("queue"),
                        row.getObject("id", UUID.class),
                        Sql.instant(row, "created_at")),
                LogFilters.named(selection));
    }

    static long countWaiting(AdminSql sql, Selection selection) {
        return waiting(sql, selection).stream().flatMapToLong(Group::numbers).count();
    }

    /** Up to this many numbers in all, by queue; none at the end. */
    Map<String, long[]> next(int most) {
        var picked = new TreeMap<String, List<Long>>();
        for (int count = 0; count < most && fill(count == 0); count++) {
            picked.computeIfAbsent(last.queue, queue -> new ArrayList<>()).add(members.nextLong());
        }
        var byQueue = new TreeMap<String, long[]>();
        picked.forEach((queue, numbers) ->
                byQueue.put(queue, numbers.stream().mapToLong(Long::longValue).toArray()));
        return byQueue;
    }

    private static List<Group> waiting(AdminSql sql, Selection selection) {
        Filter inQueue = Filter.where("true").and("queue = ?", selection.queue());
        return sql.query(
                WAITING, MessagePager::group, inQueue, selection.tenant(), selection.since(), selection.until());
    }

    private static MessagePager ofAll(List<Group> groups) {
        var pager = new MessagePager(after -> List.of());
        pager.page = groups.iterator();
        return pager;
    }

    private static Group group(ResultSet row) throws SQLException {
        return new Group(Sql.instant(row, "at"), row.getLong("first"), row.getString("queue"), row.getString("seqs"));
    }

    // A new page is read only between steps: a receipt that a step has yet to empty would be picked again.
    private boolean fill(boolean mayRead) {
        while (!members.hasNext()) {
            if (!page.hasNext() && mayRead) {
                page = pages.apply(last).iterator();
            }
            if (!page.hasNext()) {
                return false;
            }
            last = page.next();
            members = last.numbers().iterator();
        }
        return true;
    }
}
