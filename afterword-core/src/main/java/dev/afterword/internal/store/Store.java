package dev.afterword.internal.store;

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

    /** Stages on the caller's connection, in order and in one round trip, and returns the ids. */
    List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException;

    /** A relay's access. Its statements go through this database, which gives up on a silent server. */
    Claims claims(Database impatient, Duration lease);

    /** Reads and changes messages on behalf of operators. */
    StoreAdmin admin();

    /** The name of the user's table, or null for the log. */
    default @Nullable String table() {
        return null;
    }

    /** How long a relay keeps sent messages if the user does not say; null to keep them for ever. */
    @Nullable
    Duration defaultRetention();
}
