package dev.afterword.internal.db;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.SqlWork;
import dev.afterword.support.Limits;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/**
 * Runs Afterword's statements on the user's pool. SQL is written against the schema {@code afterword}, which is replaced here by
 * the configured one. A connection always goes back with the settings that it came with.
 */
public final class Database {
    public static final String DEFAULT_SCHEMA = "afterword";

    private final DataSource source;
    private final String schema;
    private final Duration timeout;
    private final @Nullable ReservedConnection reserved;
    private final List<Runnable> commitListeners;

    public Database(DataSource source, String schema) {
        this(source, schema, Duration.ZERO, null, new CopyOnWriteArrayList<>());
    }

    private Database(
            DataSource source,
            String schema,
            Duration timeout,
            @Nullable ReservedConnection reserved,
            List<Runnable> commitListeners) {
        Limits.checkSchema(schema);
        this.source = requireNonNull(source, "The data source is null");
        this.schema = schema;
        this.timeout = timeout;
        this.reserved = reserved;
        this.commitListeners = commitListeners;
    }

    /** The same database, giving up on a server that is silent for this long. */
    public Database withTimeout(Duration value) {
        return new Database(source, schema, value, reserved, commitListeners);
    }

    /** The same database, which uses this connection for work that runs inside {@link ReservedConnection#execute}. */
    public Database reserving(ReservedConnection value) {
        return new Database(source, schema, timeout, value, commitListeners);
    }

    /** What runs after the outbox has committed a user's transaction. All copies of this database share the list. */
    public List<Runnable> commitListeners() {
        return commitListeners;
    }

    public DataSource source() {
        return source;
    }

    public String schema() {
        return schema;
    }

    public String sql(String template) {
        return inSchema(schema, template);
    }

    public static String inSchema(String schema, String template) {
        return schema.equals(DEFAULT_SCHEMA) ? template : template.replace(DEFAULT_SCHEMA + ".", '"' + schema + "\".");
    }

    /** Runs work on a connection in auto-commit. */
    public <R extends @Nullable Object> R connected(SqlWork.Returning<R, SQLException> work) {
        try (var borrowed = new BorrowedConnection(source, reserved, true, timeout)) {
            try {
                return work.run(borrowed.connection());
            } catch (SQLException e) {
                borrowed.recoverFrom(e);
                throw e;
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs Afterword's own work in one READ COMMITTED transaction. */
    public <R extends @Nullable Object> R transaction(SqlWork.Returning<R, SQLException> work) {
        try (var borrowed = new BorrowedConnection(source, reserved, false, timeout)) {
            Sql.run(borrowed.connection(), "set transaction isolation level read committed");
            R result = work.run(borrowed.connection());
            borrowed.commit();
            return result;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** One statement in a transaction of its own. */
    public <R> List<R> query(String template, Sql.Row<R> row, @Nullable Object... parameters) {
        return connected(connection -> Sql.query(connection, sql(template), row, parameters));
    }

    /** One statement in a transaction of its own; returns the number of rows that it changed. */
    public long run(String template, @Nullable Object... parameters) {
        return connected(connection -> Sql.run(connection, sql(template), parameters));
    }

    /** The server's own words, without the detail and context lines, which can quote a payload. */
    public static AfterwordException failure(SQLException e) {
        String text = e instanceof PSQLException p && p.getServerErrorMessage() != null
                ? p.getServerErrorMessage().getMessage()
                : e.getMessage();
        String cause = e.getCause() instanceof SQLException inner
                ? ": " + failure(inner).getMessage()
                : "";
        var redacted = new SQLException(text, e.getSQLState(), e.getCause() instanceof IOException io ? io : null);
        return new AfterwordException(text + cause, redacted);
    }

    /** The SQLSTATE behind a failure, or an empty text. */
    public static String stateOf(AfterwordException e) {
        return e.getCause() instanceof SQLException cause && cause.getSQLState() != null ? cause.getSQLState() : "";
    }
}
