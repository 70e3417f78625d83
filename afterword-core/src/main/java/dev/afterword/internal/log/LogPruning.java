package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.internal.admin.StoreAdmin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One run of pruning: superseded cursor rows first, then what old receipts name. */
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
    private static final String READ = """
            select log.*, 1 + (select count(*) from afterword.failure where seq = log.seq) as attempt
            from (select seq, sum(octet_length(payload)) over (order by seq) - octet_length(payload) as bytes_before
                  from afterword.log where seq = any (?)) sized,
                lateral (select * from afterword.log where seq = sized.seq offset 0) log
            where bytes_before < ? order by log.seq
            """;
    private static final String PRUNE = "select afterword.prune(?, ?)";

    private final AdminSql sql;
    private final Instant before;
    private final @Nullable Consumer<List<Message<byte[]>>> archiver;
    private final Picker picker;
    private long cursorVersion;
    private boolean cursorDone;
    private long[] unarchived = {};

    LogPruning(AdminSql sql, Instant before, @Nullable Consumer<List<Message<byte[]>>> archiver) {
        this.sql = sql;
        this.before = before;
        this.archiver = archiver;
        picker = Picker.settledBefore(sql, before);
    }

    private record Count(long rows, long last) {}

    @Override
    public Optional<StoreAdmin.Step> next(int most) {
        if (!cursorDone) {
            Count gone = sql.query(CURSOR, row -> new Count(row.getLong(1), row.getLong(2)), cursorVersion, most)
                    .get(0);
            cursorVersion = gone.last;
            cursorDone = gone.rows < most;
            return Optional.of(new StoreAdmin.Step(0, List.of()));
        }
        long[] seqs = unarchived.length > 0
                ? unarchived
                : picker.next(archiver == null ? most : Math.min(most, ARCHIVE_MESSAGES));
        if (seqs.length == 0) {
            return Optional.empty();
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
