package dev.afterword.internal.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGobject;

/** Binds and runs statements. An {@link Instant} binds as a timestamptz and a {@link Duration} as an interval. */
public final class Sql {
    private static final String NO_TRANSACTION = "25P01";

    private Sql() {}

    /** Reads one row. */
    @FunctionalInterface
    public interface Row<R> {
        R read(ResultSet row) throws SQLException;
    }

    public static <R> List<R> query(Connection connection, String sql, Row<R> row, @Nullable Object... parameters)
            throws SQLException {
        try (var statement = prepare(connection, sql, parameters)) {
            statement.execute();
            return nextRows(statement, row);
        }
    }

    /** Returns the number of rows that the statement changed. */
    public static long run(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (var statement = prepare(connection, sql, parameters)) {
            statement.execute();
            return Math.max(0, statement.getLargeUpdateCount());
        }
    }

    /** Whether the connection's next statement joins a transaction. */
    public static boolean isInTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            return true;
        }
        // Recent drivers leave auto-commit on during an XA transaction. Only a transaction can have a savepoint.
        try {
            run(connection, "savepoint afterword_probe; release savepoint afterword_probe");
            return true;
        } catch (SQLException e) {
            if (NO_TRANSACTION.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    /** The next result of an executed script that has rows, passing over statements that have none. */
    public static ResultSet nextResult(Statement executed) throws SQLException {
        while (executed.getResultSet() == null) {
            if (!executed.getMoreResults() && executed.getUpdateCount() < 0) {
                throw new SQLException("The statement returned no rows");
            }
        }
        return executed.getResultSet();
    }

    /** Reads {@link #nextResult}, and moves past it. */
    public static <R> List<R> nextRows(Statement executed, Row<R> row) throws SQLException {
        var rows = new ArrayList<R>();
        for (var results = nextResult(executed); results.next(); ) {
            rows.add(row.read(results));
        }
        executed.getMoreResults();
        return rows;
    }

    public static PreparedStatement prepare(Connection connection, String sql, @Nullable Object... parameters)
            throws SQLException {
        var statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            Object value = parameters[i];
            if (value instanceof Instant time) {
                statement.setObject(i + 1, time.atOffset(ZoneOffset.UTC));
            } else if (value instanceof Duration span) {
                var interval = new PGobject();
                interval.setType("interval");
                interval.setValue(span.toString());
                statement.setObject(i + 1, interval);
            } else {
                statement.setObject(i + 1, value);
            }
        }
        return statement;
    }

    public static Instant instant(ResultSet row, String column) throws SQLException {
        return requireNonNull(instantOrNull(row, column), column);
    }

    public static @Nullable Instant instantOrNull(ResultSet row, String column) throws SQLException {
        var time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }
}
