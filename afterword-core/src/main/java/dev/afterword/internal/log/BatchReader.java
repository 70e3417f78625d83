package dev.afterword.internal.log;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads the messages of claimed parcels, all in one statement. */
final class BatchReader {
    // A plan made while the log was small would scan it once it is large.
    private static final String READ = """
            select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true);
            select log.* from unnest(?, ?) as run (first, next), lateral (
                select seq, id, created_at, key, content_type, headers, payload
                from afterword.log where seq >= first and seq < next offset 0) log
            union all
            select seq, id, created_at, key, content_type, headers, payload from afterword.log where seq = any (?)
            """;

    /** Shorter runs are quicker to read number by number. */
    private static final int LONG_RUN = 4;

    private final String read;

    BatchReader(Database database) {
        read = database.sql(READ);
    }

    /** Consecutive numbers of one parcel, and where in its items they start. */
    private record Run(long start, long end, int parcel, int offset) {}

    /** For each parcel, its messages in sequence order. There is no read if the claim brought them all along. */
    List<List<Claim.Item>> read(Connection connection, List<Batch> parcels, Map<UUID, Claim.Item> brought)
            throws SQLException {
        if (brought.size() == parcels.size()) {
            return parcels.stream()
                    .map(parcel -> List.of(requireNonNull(brought.get(parcel.id()))))
                    .toList();
        }
        var runs = new ArrayList<Run>();
        var items = new Claim.Item[parcels.size()][];
        for (int p = 0; p < parcels.size(); p++) {
            SequenceRanges seqs = parcels.get(p).seqs();
            int size = 0;
            for (int r = 0; r < seqs.runs(); r++) {
                runs.add(new Run(seqs.start(r), seqs.end(r), p, size));
                size += (int) (seqs.end(r) - seqs.start(r));
            }
            items[p] = new Claim.Item[size];
        }
        runs.sort(Comparator.comparingLong(Run::start));
        long[] starts = runs.stream().mapToLong(Run::start).toArray();

        try (var statement = prepare(connection, runs)) {
            statement.execute();
            statement.getMoreResults();
            for (var row = statement.getResultSet(); row.next(); ) {
                long seq = row.getLong(1);
                int found = Arrays.binarySearch(starts, seq);
                Run run = runs.get(found >= 0 ? found : -found - 2);
                items[run.parcel][run.offset + (int) (seq - run.start)] = item(row, parcels.get(run.parcel));
            }
        }
        // A row is missing only if this relay froze until another had sent it and it was pruned.
        return Stream.of(items)
                .map(ofParcel -> Stream.of(ofParcel).filter(Objects::nonNull).toList())
                .toList();
    }

    // The runs of interleaved parcels often join up into long ones.
    private PreparedStatement prepare(Connection connection, List<Run> runs) throws SQLException {
        var firsts = LongStream.builder();
        var nexts = LongStream.builder();
        var scattered = LongStream.builder();
        for (int i = 0; i < runs.size(); i++) {
            long first = runs.get(i).start;
            while (i + 1 < runs.size() && runs.get(i + 1).start == runs.get(i).end) {
                i++;
            }
            long next = runs.get(i).end;
            if (next - first >= LONG_RUN) {
                firsts.add(first);
                nexts.add(next);
            } else {
                LongStream.range(first, next).forEach(scattered);
            }
        }
        return Sql.prepare(
                connection,
                read,
                firsts.build().toArray(),
                nexts.build().toArray(),
                scattered.build().toArray());
    }

    /** Reads the first seven columns, which are the same in a claim. */
    static Claim.Item item(ResultSet row, Batch parcel) throws SQLException {
        return new Claim.Item(
                row.getLong(1),
                new Message<>(
                        row.getObject(2, UUID.class),
                        parcel.queue(),
                        row.getString(4),
                        parcel.priority(),
                        row.getBytes(7),
                        Objects.requireNonNullElse(row.getString(5), Message.JSON),
                        Json.toHeaders(row.getString(6)),
                        row.getObject(3, OffsetDateTime.class).toInstant(),
                        parcel.attempts() + 1,
                        parcel.replayed()));
    }
}
