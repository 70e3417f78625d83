package dev.afterword.internal.log;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Encoded;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.StoreAdmin;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Afterword's own tables. */
public final class LogStore implements Store {
    private static final String REPAIR = """
            select afterword.repair_sequence() where has_sequence_privilege('afterword.log_seq', 'update')
            """;

    private final Database database;
    private final LogStaging staging;

    public LogStore(Database database) {
        this.database = database;
        staging = new LogStaging(database);
    }

    public static void repairSequence(Database database) {
        database.run(REPAIR);
    }

    @Override
    public void check() {
        Migrations.OUTBOX.check(database);
    }

    @Override
    public List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException {
        return staging.stage(tx, messages);
    }

    @Override
    public Claims claims(Database impatient, Duration lease) {
        return new LogClaims(impatient, lease);
    }

    @Override
    public StoreAdmin admin() {
        return new LogAdmin(database);
    }

    @Override
    public Duration defaultRetention() {
        return Duration.ofDays(7);
    }
}
