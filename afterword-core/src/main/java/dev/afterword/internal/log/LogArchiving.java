package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.StoreAdmin.Step;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Prunes queues that are archived, one after the other. It picks a queue's oldest receipts, hands their messages to the
 * archiver a few at a time, and only then lets those receipts expire. No lock is held while the archiver works.
 */
final class LogArchiving implements Steps {
    private static final int MOST_MESSAGES = 1000;
    private static final int MOST_BYTES = 16 << 20;

    // A receipt that is locked is being replayed or erased.
    private static final String PICK = """
            select seq, settled_at from (
                select *, sum(size) over (order by settled_at rows unbounded preceding) - size as earlier from (
                    select * from afterword.receipt where queue = ? and settled_at < ?
                        and isempty(seqs * (select afterword.left_to_catch_up()))
                    order by settled_at limit ? for key share skip locked) oldest) counted, afterword.members(seqs) seq
            where earlier < ? order by seq
            """;
    private static final String READ = """
            select m.*, ?::text as queue, 1 + (
                select count(*) from afterword.failure f where f.seq = m.seq and coalesce(f.queue = ?, true)) as attempt
            from (select seq, created_at, id, priority, key, content_type, headers, payload, topic, tenant,
                      sum(octet_length(payload)) over (order by seq) - octet_length(payload) as bytes_before
                  from unnest(?::bigint[]) number, afterword.log_row(number)) m
            where bytes_before < ? order by seq
            """;
    private static final String EXPIRE = "select afterword.expire(array[?::text], ?, ?, ?::bigint[])";

    private final CleanupSql sql;
    private final Instant before;
    private final Queue<String> queues;
    private final Consumer<List<Message<byte[]>>> archiver;
    private long[] picked = {};
    private Instant pickedBefore;
    private int archived;

    LogArchiving(CleanupSql sql, Instant before, List<String> queues, Consumer<List<Message<byte[]>>> archiver) {
        this.sql = sql;
        this.before = before;
        this.queues = new ArrayDeque<>(queues);
        this.archiver = archiver;
        pickedBefore = before;
    }

    @Override
    public Optional<Step> next(int most) {
        String queue = queues.peek();
        if (queue == null) {
            return Optional.empty();
        }
        if (picked.length == 0) {
            pick(queue, Math.min(most, MOST_MESSAGES));
        } else if (archived < picked.length) {
            archiveSome(queue, Math.min(most, MOST_MESSAGES));
        } else {
            long expired = sql.number(EXPIRE, queue, pickedBefore, most, picked);
            if (expired == 0) {
                picked = new long[0];
            }
            return Optional.of(new Step(expired, List.of()));
        }
        return Optional.of(Step.NOTHING);
    }

    private void pick(String queue, int most) {
        var found = sql.query(
                PICK, row -> Map.entry(row.getLong("seq"), Sql.instant(row, "settled_at")), queue, before, most, most);
        picked = found.stream().mapToLong(Map.Entry::getKey).toArray();
        archived = 0;
        found.stream()
                .map(Map.Entry::getValue)
                .max(Instant::compareTo)
                .ifPresentOrElse(newest -> pickedBefore = newest.plus(1, ChronoUnit.MICROS), queues::remove);
    }

    /** Archives as many of the picked messages as fit in memory. */
    private void archiveSome(String queue, int most) {
        long[] wanted = Arrays.copyOfRange(picked, archived, Math.min(picked.length, archived + most));
        var rows = sql.query(
                READ,
                row -> Map.entry(row.getLong("seq"), LogLookup.content(row, row.getInt("attempt"), false)),
                queue,
                queue,
                wanted,
                MOST_BYTES);
        if (rows.isEmpty()) {
            archived += wanted.length;
        } else {
            archiver.accept(rows.stream().map(Map.Entry::getValue).toList());
            archived += Arrays.binarySearch(wanted, rows.get(rows.size() - 1).getKey()) + 1;
        }
    }
}
