package dev.afterword.internal.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection borrowed from the user's pool. Closing it rolls back what was not committed and restores its settings,
 * so that the application never gets a connection that Afterword has changed.
 */
final class BorrowedConnection implements AutoCloseable {
    /** The driver's commit() returns normally from an aborted transaction, but a statement before it fails. */
    static final String COMMIT = "select; commit";

    private static final Logger LOG = LoggerFactory.getLogger(BorrowedConnection.class);
    // What a standby answers to a write, and to a question about the WAL.
    private static final Set<String> STANDBY = Set.of("25006", "55000");

    private final Connection connection;
    private final boolean fromPool;
    private boolean cameInAutoCommit;
    private int cameWithTimeout = -1;

    BorrowedConnection(DataSource source, @Nullable ReservedConnection reserved, boolean autoCommit, Duration timeout) {
        Connection kept = reserved == null ? null : reserved.current();
        fromPool = kept == null;
        try {
            connection = kept == null ? source.getConnection() : kept;
        } catch (SQLException e) {
            throw Database.failure(e);
        }
        try {
            cameInAutoCommit = connection.getAutoCommit();
            if (!timeout.isZero()) {
                cameWithTimeout = connection.getNetworkTimeout();
                connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
            }
            connection.setAutoCommit(autoCommit);
        } catch (SQLException e) {
            close();
            throw Database.failure(e);
        }
    }

    Connection connection() {
        return connection;
    }

    void commit() throws SQLException {
        Sql.run(connection, COMMIT);
        connection.commit();
    }

    /** Leaves no half-run script open, and throws away a connection to a server that has become a standby. */
    void recoverFrom(SQLException failure) {
        try {
            if (STANDBY.contains(String.valueOf(failure.getSQLState()))) {
                connection.abort(Runnable::run);
            }
            // On an aborted connection this fails, which tells the pool to drop it.
            Sql.run(connection, "rollback");
        } catch (SQLException e) {
            LOG.debug("The connection is broken", e);
        }
    }

    @Override
    @SuppressWarnings("try") // the resource is named only to be closed
    public void close() {
        try (Connection unused = fromPool ? connection : null) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.setAutoCommit(cameInAutoCommit);
            if (cameWithTimeout >= 0) {
                connection.setNetworkTimeout(Runnable::run, cameWithTimeout);
            }
        } catch (SQLException e) {
            LOG.debug("The connection is broken", e);
        }
    }
}
