package dev.afterword.test;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.localpostgres.LocalPostgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database of a kit: one of its own on an embedded server, or the user's. */
final class KitDatabase {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private final DataSource source;
    private final @Nullable HikariDataSource ownPool;

    private KitDatabase(DataSource source, @Nullable HikariDataSource ownPool) {
        this.source = source;
        this.ownPool = ownPool;
    }

    static KitDatabase of(DataSource source) {
        return new KitDatabase(requireNonNull(source, "The data source is null"), null);
    }

    static KitDatabase embedded() {
        String name = "kit_" + COUNT.incrementAndGet();
        of(Server.SHARED.dataSource("postgres")).run("create database " + name, row -> true);
        var pool = new HikariDataSource();
        pool.setJdbcUrl(Server.SHARED.url(name));
        pool.setMinimumIdle(0);
        // Room for a queue's handlers beside the relay.
        pool.setMaximumPoolSize(40);
        return new KitDatabase(pool, pool);
    }

    DataSource source() {
        return source;
    }

    String url() {
        if (ownPool == null) {
            throw new IllegalStateException("Only an embedded kit has a URL; this one uses your data source");
        }
        return ownPool.getJdbcUrl();
    }

    /** Runs SQL in a transaction of its own, and returns the rows of its first result, if it has any. */
    <R> List<R> run(String sql, Row<R> reader, Object... parameters) {
        // A prepared statement would take jsonb's ? operators for parameters.
        try (Connection connection = source.getConnection();
                Statement statement =
                        parameters.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
            var rows = new ArrayList<R>();
            if (execute(statement, sql, parameters)) {
                for (ResultSet row = statement.getResultSet(); row.next(); ) {
                    rows.add(reader.read(row));
                }
            }
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static boolean execute(Statement statement, String sql, Object[] parameters) throws SQLException {
        if (parameters.length == 0) {
            return statement.execute(sql);
        }
        var prepared = (PreparedStatement) statement;
        for (int i = 0; i < parameters.length; i++) {
            prepared.setObject(i + 1, parameters[i]);
        }
        return prepared.execute();
    }

    /** Lets the connections go and stays usable: a static kit may serve the next subclass, or a cached context. */
    void release() {
        if (ownPool != null && ownPool.isRunning()) {
            ownPool.getHikariPoolMXBean().softEvictConnections();
        }
    }

    void close() {
        if (ownPool != null) {
            ownPool.close();
        }
    }

    interface Row<R> {
        R read(ResultSet row) throws SQLException;
    }

    /** Started on first use; it stops when the JVM exits. */
    private static final class Server {
        static final LocalPostgres SHARED = LocalPostgres.start(Map.of("fsync", "off"));
    }
}
