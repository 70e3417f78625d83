package dev.afterword.internal.log;

import dev.afterword.Subscription;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Calls the schema's functions for what a business transaction may do besides staging: subscribe and cancel. */
record LogRequests(Database database) {
    private static final String SUBSCRIBE = "select afterword.subscribe(?::text, ?::text, ?::timestamptz, ?::text)";
    private static final String UNSUBSCRIBE = "select afterword.unsubscribe(?::text, ?::text, ?::text)";
    private static final String CANCEL_BY_KEY = "select afterword.cancel(?::text, ?::text)";
    private static final String CANCEL_BY_ID = "select afterword.cancel(?::uuid)";

    boolean subscribe(Connection tx, Subscription to) throws SQLException {
        return call(tx, SUBSCRIBE, to.queue(), to.pattern(), to.since(), to.tenant());
    }

    boolean unsubscribe(Connection tx, Subscription from) throws SQLException {
        return call(tx, UNSUBSCRIBE, from.queue(), from.pattern(), from.tenant());
    }

    boolean cancel(Connection tx, String queueOrTopic, String replaceKey) throws SQLException {
        return call(tx, CANCEL_BY_KEY, queueOrTopic, replaceKey);
    }

    boolean cancel(Connection tx, UUID id) throws SQLException {
        return call(tx, CANCEL_BY_ID, id);
    }

    private boolean call(Connection tx, String function, @Nullable Object... arguments) throws SQLException {
        try {
            return Sql.query(tx, database.sql(function), row -> row.getBoolean(1), arguments)
                    .get(0);
        } catch (SQLException e) {
            throw LogStaging.explained(database, e);
        }
    }
}
