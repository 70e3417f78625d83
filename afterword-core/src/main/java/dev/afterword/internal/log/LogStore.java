package dev.afterword.internal.log;

import dev.afterword.Subscription;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.schema.Migrations;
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

/** The default store: an append-only log in Afterword's own tables, delivered in batches. */
public final class LogStore implements Store {
    private static final String REPAIR = """
            select afterword.repair_sequence() where has_sequence_privilege('afterword.log_seq', 'update')
            """;

    private final Database database;
    private final LogStaging staging;
    private final LogRequests requests;

    public LogStore(Database database) {
        this.database = database;
        staging = new LogStaging(database);
        requests = new LogRequests(database);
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
    public boolean subscribe(Connection tx, Subscription subscription) throws SQLException {
        return requests.subscribe(tx, subscription);
    }

    @Override
    public boolean unsubscribe(Connection tx, Subscription subscription) throws SQLException {
        return requests.unsubscribe(tx, subscription);
    }

    @Override
    public boolean cancel(Connection tx, String queueOrTopic, String replaceKey) throws SQLException {
        return requests.cancel(tx, queueOrTopic, replaceKey);
    }

    @Override
    public boolean cancel(Connection tx, UUID id) throws SQLException {
        return requests.cancel(tx, id);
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
    public Cleanup cleanup() {
        return new LogCleanup(database);
    }

    @Override
    public Duration defaultRetention() {
        return Duration.ofDays(7);
    }
}
