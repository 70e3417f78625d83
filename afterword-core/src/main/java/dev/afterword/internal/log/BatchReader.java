package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of leased batches from the log. The runs of interleaved batches are joined into long ones, and a
 * published message is read once however many of the batches name it.
 */
final class BatchReader {
    private static final int SEGMENT_BITS = 36;
    /** Shorter runs are quicker to read number by number. */
    private static final int LONG_RUN = 4;

    // A plan made while the log was small would scan it once it is large. The read comes after the lease's commit, so
    // a row that is neither locked nor withdrawn can no longer be cancelled: see timers.sql.
    private static final String READ = """
            select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true);
            select m.* from unnest(?::bigint[], ?::bigint[]) as run (first, next), lateral (
                select %1$s where afterword.segment_of(seq) = afterword.segment_of(?::bigint) and seq >= first and seq < next
                offset 0) m
            union all
            select %1$s where afterword.segment_of(seq) = afterword.segment_of(?::bigint) and seq = any (?::bigint[])
            union all
            select seq, null, null, null, null, null, null, null, null, null, true
            from afterword.withdrawal where seq >= ?::bigint and seq < ?::bigint
            """.formatted("""
            seq, id, created_at, key, content_type, headers, payload, nullif(priority, 0), topic, tenant,
                nullif(locked_by <> '0'::xid, false) from afterword.retained
            """);

    private final String read;

    BatchReader(Database database) {
        read = database.sql(READ);
    }

    /**
     * What was read.
     *
     * @param items for each batch, its messages in order, without those whose row is gone
     * @param doubtful the numbers of the messages that somebody may have cancelled
     */
    record Result(List<List<Claim.Item>> items, Set<Long> doubtful) {}

    Result read(Connection connection, List<Batch> batches) throws SQLException {
        var rows =
                new Rows(SequenceRanges.union(batches.stream().map(Batch::seqs).toList()));
        Map<Long, List<SequenceRanges>> bySegment =
                batches.stream().map(Batch::seqs).collect(Collectors.groupingBy(seqs -> seqs.start(0) >> SEGMENT_BITS));
        for (List<SequenceRanges> ofSegment : bySegment.values()) {
            fetch(connection, bySegment.size() == 1 ? rows.numbers : SequenceRanges.union(ofSegment), rows);
        }
        return new Result(batches.stream().map(rows::itemsOf).toList(), rows.doubtful);
    }

    private void fetch(Connection connection, SequenceRanges wanted, Rows rows) throws SQLException {
        var firsts = LongStream.builder();
        var nexts = LongStream.builder();
        var scattered = LongStream.builder();
        for (int run = 0; run < wanted.runs(); run++) {
            if (wanted.end(run) - wanted.start(run) >= LONG_RUN) {
                firsts.add(wanted.start(run));
                nexts.add(wanted.end(run));
            } else {
                LongStream.range(wanted.start(run), wanted.end(run)).forEach(scattered);
            }
        }
        long first = wanted.start(0);
        try (var statement = Sql.prepare(
                connection,
                read,
                firsts.build().toArray(),
                nexts.build().toArray(),
                first,
                first,
                scattered.build().toArray(),
                first,
                wanted.end(wanted.runs() - 1))) {
            statement.execute();
            statement.getMoreResults();
            for (var row = statement.getResultSet(); row.next(); ) {
                rows.add(row);
            }
        }
    }

    /** The rows that were read, in the order of their numbers. */
    private static final class Rows {
        final SequenceRanges numbers;
        final Set<Long> doubtful = new HashSet<>();
        private final int[] runOffsets;
        private final @Nullable Message<byte[]>[] messages;
        private final boolean[] handedOut;

        @SuppressWarnings({"unchecked", "rawtypes"}) // Java has no generic arrays
        Rows(SequenceRanges numbers) {
            this.numbers = numbers;
            runOffsets = new int[numbers.runs()];
            int size = 0;
            for (int run = 0; run < runOffsets.length; run++) {
                runOffsets[run] = size;
                size += (int) (numbers.end(run) - numbers.start(run));
            }
            messages = new Message[size];
            handedOut = new boolean[size];
        }

        void add(ResultSet row) throws SQLException {
            long seq = row.getLong(1);
            if (row.getBoolean(11)) {
                doubtful.add(seq);
            }
            var id = row.getObject(2, UUID.class);
            if (id != null) {
                messages[indexOf(seq)] = new Message<>(
                        id,
                        "",
                        row.getString(4),
                        row.getInt(8),
                        row.getBytes(7),
                        Objects.requireNonNullElse(row.getString(5), Message.JSON),
                        Json.toHeaders(row.getString(6)),
                        row.getObject(3, OffsetDateTime.class).toInstant(),
                        0,
                        false,
                        row.getString(9),
                        row.getString(10));
            }
        }

        List<Claim.Item> itemsOf(Batch batch) {
            var items = new ArrayList<Claim.Item>();
            SequenceRanges seqs = batch.seqs();
            for (int run = 0; run < seqs.runs(); run++) {
                int index = indexOf(seqs.start(run));
                for (long seq = seqs.start(run); seq < seqs.end(run); seq++, index++) {
                    Message<byte[]> stored = messages[index];
                    if (stored != null) {
                        // A handler may change the bytes that it is given, so each subscriber gets its own.
                        byte[] payload = handedOut[index] ? stored.payload().clone() : stored.payload();
                        handedOut[index] = true;
                        items.add(new Claim.Item(seq, inBatch(stored, batch, payload)));
                    }
                }
            }
            return items;
        }

        private int indexOf(long seq) {
            int run = numbers.runOf(seq);
            return runOffsets[run] + (int) (seq - numbers.start(run));
        }

        private static Message<byte[]> inBatch(Message<byte[]> stored, Batch batch, byte[] payload) {
            return new Message<>(
                    stored.id(),
                    batch.queue(),
                    stored.key(),
                    stored.priority(),
                    payload,
                    stored.contentType(),
                    stored.headers(),
                    stored.stagedAt(),
                    batch.attempts() + 1,
                    batch.replayed(),
                    stored.topic(),
                    stored.tenant(),
                    stored.context());
        }
    }
}
