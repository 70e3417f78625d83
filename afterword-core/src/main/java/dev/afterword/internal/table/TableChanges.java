package dev.afterword.internal.table;

import dev.afterword.Message;
import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.StoreAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Replays, discards and prunes rows. Each change checks the selection again, so of two at once only one gets a row. */
final class TableChanges {
    private static final int IDS_AT_ONCE = 100_000;
    private static final long ARCHIVE_BYTES = 16 << 20;

    private static final String IDS = "select id from {table} where :filter order by id limit " + IDS_AT_ONCE;
    private static final String CHANGE = "begin isolation level read committed; %s; commit";
    // On a row that is not completed, dispatched_at is the time of its replay.
    private static final String REPLAY = CHANGE.formatted("""
            update {table} set status = 'pending', attempts = 0, processing_started_at = null, dispatched_at = now(),
                failed_at = null, error_message = null
            where :filter returning id
            """);
    private static final String DELETE = CHANGE.formatted("delete from {table} where :filter returning id");
    private static final String HASTEN =
            CHANGE.formatted("update {table} set processing_started_at = null where :filter returning id");
    private static final String COPY = CHANGE.formatted("""
            with original as (%s)
            insert into {table} (id, status, attempts, created_at, queue, payload, priority%2$s)
            select ((select ?::jsonb) ->> id::text)::uuid, 'pending', 0, clock_timestamp(), queue, payload, priority%2$s
            from original order by created_at returning id
            """);
    private static final String SIZES =
            "select id, coalesce(octet_length(payload::text), 0) from {table} where :filter";
    private static final String READ = "select " + Rows.MESSAGE + " from {table} where :filter order by created_at";
    private static final Sql.Row<UUID> ID = row -> row.getObject(1, UUID.class);

    private final TableSql sql;

    TableChanges(TableSql sql) {
        this.sql = sql;
    }

    StoreAdmin.Steps replay(Selection selection) {
        return inSteps(TableFilters.of(selection), ids -> change(REPLAY, TableFilters.of(selection), ids));
    }

    /** The copies keep the user's own columns. */
    StoreAdmin.Steps copy(Selection selection) {
        String statement = COPY.formatted(
                selection.sent()
                        ? "select * from {table} where :filter"
                        : "delete from {table} where :filter returning *",
                Layout.extras(sql.relation()).stream()
                        .map(column -> ", " + column.quoted())
                        .collect(Collectors.joining()));
        return inSteps(TableFilters.of(selection), ids -> {
            String newIds = Json.write(ids.stream().collect(Collectors.toMap(id -> id, id -> Rows.newId())));
            List<UUID> copies = sql.query(statement, ID, TableFilters.of(selection.withIds(ids)), newIds);
            return new StoreAdmin.Step(copies.size(), copies);
        });
    }

    StoreAdmin.Steps delete(Filter filter, @Nullable Consumer<List<Message<byte[]>>> archiver) {
        return inSteps(filter, ids -> {
            if (archiver != null) {
                archive(filter, ids, archiver);
            }
            return change(DELETE, filter, ids);
        });
    }

    /** Each row is visited once, so one that fails again meanwhile keeps its new backoff. */
    StoreAdmin.Steps hasten(@Nullable String queue) {
        Filter waiting = Filter.where("status = 'pending' and processing_started_at is not null")
                .and("queue = ?", queue);
        return inSteps(waiting, ids -> change(HASTEN, waiting, ids));
    }

    private void archive(Filter filter, List<UUID> ids, Consumer<List<Message<byte[]>>> archiver) {
        var sizes = sql.query(SIZES, row -> Map.entry(ID.read(row), row.getLong(2)), TableFilters.among(filter, ids));
        var batch = new ArrayList<UUID>();
        long bytes = 0;
        for (int i = 0; i < sizes.size(); i++) {
            batch.add(sizes.get(i).getKey());
            bytes += sizes.get(i).getValue();
            if (bytes >= ARCHIVE_BYTES || i == sizes.size() - 1) {
                archiver.accept(sql.query(READ, row -> Rows.message(row, false), TableFilters.among(filter, batch)));
                batch.clear();
                bytes = 0;
            }
        }
    }

    private StoreAdmin.Step change(String statement, Filter filter, List<UUID> ids) {
        return new StoreAdmin.Step(
                sql.query(statement, ID, TableFilters.among(filter, ids)).size(), List.of());
    }

    // Finding the rows may take a scan, so it is done for many steps at once.
    private StoreAdmin.Steps inSteps(Filter filter, Function<List<UUID>, StoreAdmin.Step> change) {
        return new StoreAdmin.Steps() {
            private List<UUID> found = List.of();
            private @Nullable UUID last;
            private boolean more = true;

            @Override
            public Optional<StoreAdmin.Step> next(int most) {
                if (found.isEmpty() && more) {
                    found = sql.query(IDS, ID, filter.and("id > ?", last));
                    more = found.size() == IDS_AT_ONCE;
                }
                if (found.isEmpty()) {
                    return Optional.empty();
                }
                List<UUID> ids = found.subList(0, Math.min(most, found.size()));
                StoreAdmin.Step step = change.apply(ids);
                last = ids.get(ids.size() - 1);
                found = found.subList(ids.size(), found.size());
                return Optional.of(step);
            }
        };
    }
}
