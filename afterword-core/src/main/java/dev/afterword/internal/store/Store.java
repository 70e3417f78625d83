package dev.afterword.internal.store;

import dev.afterword.Subscription;
import dev.afterword.internal.db.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where messages wait: Afterword's log, or a table that the user owns. */
public interface Store {
    /** Throws, with the remedy, unless the store is fit for use. */
    void check();

    /** Stages on the caller's connection, in order, and returns the ids. */
    List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException;

    /** Returns false if the queue was subscribed already. */
    default boolean subscribe(Connection tx, Subscription subscription) throws SQLException {
        throw noPlaceFor("topics");
    }

    /** Returns false if there was no such subscription. */
    default boolean unsubscribe(Connection tx, Subscription subscription) throws SQLException {
        throw noPlaceFor("topics");
    }

    /** Withdraws the message with this replace key, and returns whether it was still waiting. */
    default boolean cancel(Connection tx, String queueOrTopic, String replaceKey) throws SQLException {
        throw noPlaceFor("a replace key");
    }

    /** Withdraws a message, and returns whether it was still waiting. */
    default boolean cancel(Connection tx, UUID id) throws SQLException {
        throw noPlaceFor("a cancelled message");
    }

    private IllegalArgumentException noPlaceFor(String what) {
        return new IllegalArgumentException(
                "The table " + table() + " has no place for " + what + ". Afterword's own tables do.");
    }

    /** A relay's access. Its statements go through this database, which gives up on a silent server. */
    Claims claims(Database impatient, Duration lease);

    /** Reads and changes messages on behalf of operators. */
    StoreAdmin admin();

    /** Deletes messages, by age or on request. */
    Cleanup cleanup();

    /** The name of the user's table, or null for the log. */
    default @Nullable String table() {
        return null;
    }

    /** How long a relay keeps delivered messages if the user does not say; null to keep them for ever. */
    @Nullable
    Duration defaultRetention();
}
