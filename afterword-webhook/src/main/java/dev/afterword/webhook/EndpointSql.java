package dev.afterword.webhook;

import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the statements on the endpoints' tables, in the outbox's schema. */
record EndpointSql(Outbox outbox) {
    /** Reads one row. */
    interface Reader<R> {
        R read(ResultSet row) throws SQLException;
    }

    <R> List<R> query(Connection tx, String sql, Reader<R> reader, @Nullable Object... parameters) {
        try (PreparedStatement statement = prepare(tx, sql, parameters);
                ResultSet rows = statement.executeQuery()) {
            var result = new ArrayList<R>();
            while (rows.next()) {
                result.add(reader.read(rows));
            }
            return result;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The same in a transaction of its own. */
    <R> List<R> query(String sql, Reader<R> reader, @Nullable Object... parameters) {
        return outbox.fromTransaction(tx -> query(tx, sql, reader, parameters));
    }

    int update(Connection tx, String sql, @Nullable Object... parameters) {
        try (PreparedStatement statement = prepare(tx, sql, parameters)) {
            return statement.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The same in a transaction of its own. */
    int update(String sql, @Nullable Object... parameters) {
        return outbox.fromTransaction(tx -> update(tx, sql, parameters));
    }

    static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    private PreparedStatement prepare(Connection tx, String sql, @Nullable Object... parameters) throws SQLException {
        PreparedStatement statement = tx.prepareStatement(sql.replace("afterword.", '"' + outbox.schema() + "\"."));
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(
                    i + 1, parameters[i] instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : parameters[i]);
        }
        return statement;
    }

    // The lines after the first can quote a row.
    private static AfterwordException failure(SQLException e) {
        String text = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        return new AfterwordException(text, new SQLException(text, e.getSQLState()));
    }
}
