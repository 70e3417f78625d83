package dev.afterword.demo;

import dev.afterword.AfterwordException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** The demo's own tables. No constraint keeps a ticket from being printed twice: only the inbox does. */
final class Ledger {
    private static final String TABLES = """
            create table orders (id bigint primary key, item text not null);
            create table tickets (order_id bigint not null, message_id text not null);
            create table duplicates (order_id bigint not null, message_id text not null)
            """;

    private final DataSource database;

    /** How it ended. */
    record Counts(long orders, long printed, long duplicatesIgnored, long lost) {}

    Ledger(DataSource database) throws SQLException {
        this.database = database;
        try (Connection connection = database.getConnection()) {
            update(connection, TABLES);
        }
    }

    static void update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            statement.execute();
        }
    }

    Counts counts() {
        return new Counts(
                count("orders"),
                count("tickets"),
                count("duplicates"),
                count("orders where id not in (select order_id from tickets)"));
    }

    private long count(String rows) {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("select count(*) from " + rows)) {
            count.next();
            return count.getLong(1);
        } catch (SQLException e) {
            throw new AfterwordException("could not count " + rows + ": " + e.getMessage(), e);
        }
    }
}
