package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One run of pruning what old receipts name, a queue at a time. */
final class LogPruning implements StoreAdmin.Steps {
    private static final int ARCHIVE_MESSAGES = 1000;
    private static final int ARCHIVE_BYTES = 16 << 20;

    private static final String CURSOR = """
            with gone as (
                delete from afterword.cursor where version = any (array(
                    select version from afterword.cursor
                    where version > ? and version < (select max(version) from afterword.cursor)
                    order by version limit ? for update skip locked))
                returning version)
            select count(*), max(version) from gone
            """;
    // Skips from queue to queue in the index.
    private static final String PRUNABLE = """
            with recursive oldest as (
                (select queue, settled_at from afterword.receipt order by 1, 2 limit 1)
                union all
                select next.* from oldest, lateral (
                    select queue, settled_at from afterword.receipt where queue > oldest.queue order by 1, 2 limit 1) next)
            select queue from oldest where settled_at < ?
            """;
    private static final String READ = """
            select log.*, 1 + (select count(*) from afterword.failure where seq = log.seq) as attempt
            from (select seq, sum(octet_length(payload)) over (order by seq) - octet_length(payload) as bytes_before
                  from afterword.retained where seq = any (?)) sized,
                lateral (select * from afterword.retained where seq = sized.seq offset 0) log
            where bytes_before < ? order by log.seq
            """;
    private static final String PRUNE = "select afterword.prune(?, ?)";

    private final AdminSql sql;
    private final Instant before;
    private final @Nullable Consumer<List<Message<byte[]>>> archiver;
    private final Iterator<String> queues;
    private MessagePager picker;
    private long[] unarchived = {};

    LogPruning(AdminSql sql, Instant before, List<String> queues, @Nullable Consumer<List<Message<byte[]>>> archiver) {
        this.sql = sql;
        this.before = before;
        this.archiver = archiver;
        this.queues = queues.iterator();
        picker = MessagePager.settledBefore(sql, this.queues.next(), before);
    }

    private record Count(long rows, long last) {}

    static List<String> prunable(AdminSql sql, Instant before) {
        return sql.query(PRUNABLE, row -> row.getString(1), before);
    }

    /** Deletes superseded versions of the cursor. */
    static StoreAdmin.Steps oldCursors(AdminSql sql) {
        var version = new AtomicLong();
        return most -> {
            Count gone = sql.query(CURSOR, row -> new Count(row.getLong(1), row.getLong(2)), version.get(), most)
                    .get(0);
            version.set(gone.last);
            return gone.rows < most ? Optional.empty() : Optional.of(StoreAdmin.Step.NOTHING);
        };
    }

    @Override
    public Optional<StoreAdmin.Step> next(int most) {
        long[] seqs = unarchived.length > 0
                ? unarchived
                : picker.next(archiver == null ? most : Math.min(most, ARCHIVE_MESSAGES));
        if (seqs.length == 0) {
            if (!queues.hasNext()) {
                return Optional.empty();
            }
            picker = MessagePager.settledBefore(sql, queues.next(), before);
            return Optional.of(StoreAdmin.Step.NOTHING);
        }
        long[] ready = archiver == null ? seqs : archive(seqs, archiver);
        return Optional.of(new StoreAdmin.Step(
                sql.query(PRUNE, row -> row.getLong(1), ready, before).get(0), List.of()));
    }

    /** Archives as many of these as fit in memory, and returns their numbers. */
    private long[] archive(long[] seqs, Consumer<List<Message<byte[]>>> to) {
        var rows = sql.query(
                READ,
                row -> Map.entry(row.getLong("seq"), LogLookup.content(row, row.getInt("attempt"), false)),
                seqs,
                ARCHIVE_BYTES);
        long last = rows.isEmpty() ? Long.MAX_VALUE : rows.get(rows.size() - 1).getKey();
        unarchived = LongStream.of(seqs).filter(seq -> seq > last).toArray();
        if (!rows.isEmpty()) {
            to.accept(rows.stream().map(Map.Entry::getValue).toList());
        }
        return rows.stream().mapToLong(Map.Entry::getKey).toArray();
    }
}
