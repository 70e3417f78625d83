package dev.afterword.internal.table;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Cleanup;
import dev.afterword.internal.store.Encoded;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.StoreAdmin;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps messages in a table that the user owns, where a status column says what has become of each. */
public final class TableStore implements Store {
    private final Database database;
    private final OwnTable table;

    public TableStore(Database database, TableName name, TableSettings settings) {
        this.database = database;
        table = new OwnTable(name, settings);
    }

    @Override
    public void check() {
        database.connected(table::check);
    }

    @Override
    public List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException {
        return TableStaging.stage(tx, table, messages);
    }

    @Override
    public Claims claims(Database impatient, Duration lease) {
        return new TableClaims(impatient, table, lease);
    }

    @Override
    public StoreAdmin admin() {
        return new TableAdmin(database, table);
    }

    @Override
    public Cleanup cleanup() {
        return new TableCleanup(new TableSql(database.withTimeout(StoreAdmin.TIMEOUT), table));
    }

    @Override
    public String table() {
        return table.name();
    }

    @Override
    public @Nullable Duration defaultRetention() {
        return null;
    }
}
