package dev.afterword.internal.table;

import dev.afterword.Message;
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

    private static final String IDS = "select {id}::text from {table} where :filter order by {id} limit " + IDS_AT_ONCE;
    // On a row that is not completed, dispatched_at is the time of its replay.
    private static final String REPLAY = """
            update {table} set {=status} = {pending}, {=attempts} = 0, {=processing_started_at} = null,
                {=dispatched_at} = now(), {=failed_at} = null, {=error_message} = null
            where :filter returning true
            """;
    private static final String DELETE = "delete from {table} where :filter returning true";
    private static final String HASTEN =
            "update {table} set {=processing_started_at} = null where :filter returning true";
    private static final String COPY = """
            with original as (%s), new_ids as (select ?::jsonb as by_old_id)
            insert into {table} (%s{=status}, {=attempts}, {=created_at}, {=queue}, {=payload}, {=priority}{extras})
            select %s{pending}, 0, {clock}, {queue}, {payload}, {priority}{extras}
            from original t order by {created_at} returning {message id}
            """;
    private static final String NEW_ID = "((select by_old_id from new_ids) ->> {id}::text)::{id type}, ";
    private static final String SIZES =
            "select {id}::text, coalesce(octet_length({payload}::text), 0) from {table} where :filter";
    private static final String READ = "select " + Rows.MESSAGE + " from {table} where :filter order by {created_at}";
    private static final Sql.Row<String> ID = row -> row.getString(1);

    private final TableSql sql;

    TableChanges(TableSql sql) {
        this.sql = sql;
    }

    StoreAdmin.Steps replay(Filter filter) {
        return inSteps(filter, ids -> change(REPLAY, filter, ids));
    }

    /** Inserts copies under new ids. They keep the user's own columns. */
    StoreAdmin.Steps copy(Filter filter, boolean keepOriginals) {
        boolean ourIds = sql.layout().takesUuids();
        String statement = COPY.formatted(
                keepOriginals ? "select * from {table} where :filter" : "delete from {table} where :filter returning *",
                ourIds ? "{=id}, " : "",
                ourIds ? NEW_ID : "");
        return inSteps(filter, ids -> {
            String newIds = Json.write(ids.stream().collect(Collectors.toMap(id -> id, id -> Rows.newId())));
            List<UUID> copies =
                    sql.query(statement, row -> row.getObject(1, UUID.class), TableFilters.among(filter, ids), newIds);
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

    /** Steps that change nothing, and only count the rows. */
    StoreAdmin.Steps count(Filter filter) {
        return inSteps(filter, ids -> new StoreAdmin.Step(ids.size(), List.of()));
    }

    /** Each row is visited once, so one that fails again meanwhile keeps its new backoff. */
    StoreAdmin.Steps hasten(Filter waiting) {
        return inSteps(waiting, ids -> change(HASTEN, waiting, ids));
    }

    private void archive(Filter filter, List<String> ids, Consumer<List<Message<byte[]>>> archiver) {
        var sizes = sql.query(SIZES, row -> Map.entry(ID.read(row), row.getLong(2)), TableFilters.among(filter, ids));
        var batch = new ArrayList<String>();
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

    private StoreAdmin.Step change(String statement, Filter filter, List<String> ids) {
        return new StoreAdmin.Step(
                sql.query(statement, ID, TableFilters.among(filter, ids)).size(), List.of());
    }

    // Finding the rows may take a scan, so it is done for many steps at once.
    private StoreAdmin.Steps inSteps(Filter filter, Function<List<String>, StoreAdmin.Step> change) {
        return new StoreAdmin.Steps() {
            private List<String> found = List.of();
            private @Nullable String last;
            private boolean more = true;

            @Override
            public Optional<StoreAdmin.Step> next(int most) {
                if (found.isEmpty() && more) {
                    found = sql.query(IDS, ID, filter.and("{id} > ?::{id type}", last));
                    more = found.size() == IDS_AT_ONCE;
                }
                if (found.isEmpty()) {
                    return Optional.empty();
                }
                List<String> ids = found.subList(0, Math.min(most, found.size()));
                StoreAdmin.Step step = change.apply(ids);
                last = ids.get(ids.size() - 1);
                found = found.subList(ids.size(), found.size());
                return Optional.of(step);
            }
        };
    }
}
