package dev.afterword.internal.table;

import dev.afterword.Message;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.store.Cleanup;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prunes and erases rows of the user's table. */
record TableCleanup(TableSql sql) implements Cleanup {
    private static final String QUEUES = "select distinct coalesce({queue}, '') from {table} where :filter";

    @Override
    public List<String> queuesSettledBefore(Instant time) {
        return sql.query(QUEUES, row -> row.getString(1), deliveredBefore(time));
    }

    @Override
    public Steps prune(Instant before, List<String> queues, @Nullable Consumer<List<Message<byte[]>>> archiver) {
        Filter old =
                deliveredBefore(before).and("coalesce({queue}, '') = any (?::text[])", queues.toArray(String[]::new));
        return new TableChanges(sql).delete(old, archiver);
    }

    @Override
    public Steps erase(Erasure erasure, boolean dryRun) {
        if (erasure.tenant() != null || erasure.key() != null) {
            throw new IllegalArgumentException("The table " + sql.table().name()
                    + " holds no tenants or keys that Afterword knows of. Erase by queue or by id.");
        }
        Filter chosen = Filter.where("true").and("{queue} = ?", erasure.queue());
        if (!erasure.ids().isEmpty()) {
            chosen =
                    TableFilters.among(chosen, new RowIds(sql).of(erasure.ids()).values());
        }
        return dryRun ? new TableChanges(sql).count(chosen) : new TableChanges(sql).delete(chosen, null);
    }

    private Filter deliveredBefore(Instant time) {
        return new TableFilters(new RowIds(sql)).of(Selection.sentMessages().between(null, time));
    }
}
