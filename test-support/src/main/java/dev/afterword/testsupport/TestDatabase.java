package dev.afterword.testsupport;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.localpostgres.LocalPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An empty database for one test. Hold it in an instance field marked {@code @RegisterExtension}. */
public final class TestDatabase implements AfterEachCallback, AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
    }

    private final LocalPostgres server;
    private final String name = "test_" + COUNT.incrementAndGet();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final String url;
    private final HikariDataSource pool;
    private boolean shared;

    /** A database on the server that all tests of this JVM share. */
    public TestDatabase() {
        this(Shared.SERVER);
        shared = true;
    }

    public TestDatabase(LocalPostgres server) {
        this.server = server;
        execute(server.dataSource("postgres"), "create database " + name);
        url = Deployment.current().prepare(server, name, this);
        pool = pool(config -> {});
    }

    public String name() {
        return name;
    }

    public int port() {
        return server.port();
    }

    public String url() {
        return url;
    }

    /** This database's URL for the superuser, with no pooler in between. */
    public String directUrl() {
        return server.url(name);
    }

    public DataSource dataSource() {
        return pool;
    }

    /** Another pool on this database, closed after the test. */
    public HikariDataSource pool(Consumer<HikariConfig> settings) {
        var config = new HikariConfig();
        config.setJdbcUrl(url());
        config.setMinimumIdle(0);
        config.setMaximumPoolSize(24);
        settings.accept(config);
        return closing(new HikariDataSource(config));
    }

    /** A connection of its own with auto-commit off, closed after the test. */
    public Connection begin() throws SQLException {
        Connection connection = closing(DriverManager.getConnection(url));
        connection.setAutoCommit(false);
        return connection;
    }

    /** Closes the resource after the test, newest first. */
    public synchronized <T extends AutoCloseable> T closing(T resource) {
        resources.push(resource);
        return resource;
    }

    public void execute(String sql, Object... parameters) {
        execute(pool, sql, parameters);
    }

    /** The first column of each row. */
    public List<Object> column(String sql, Object... parameters) {
        return execute(pool, sql, parameters);
    }

    /** The first column of the first row, as a number. */
    public long count(String sql, Object... parameters) {
        return ((Number) column(sql, parameters).get(0)).longValue();
    }

    /** Runs a statement on the connection, and returns the first column of each row, if any. */
    public static List<Object> execute(Connection connection, String sql, Object... parameters) throws SQLException {
        try (var statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            var values = new ArrayList<>();
            if (statement.execute()) {
                for (var rows = statement.getResultSet(); rows.next(); ) {
                    values.add(rows.getObject(1));
                }
            }
            return values;
        }
    }

    public static List<Object> execute(DataSource source, String sql, Object... parameters) {
        try (var connection = source.getConnection()) {
            return execute(connection, sql, parameters);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
        if (shared) {
            drop();
        }
    }

    // Otherwise the server would sync the files of hundreds of databases when it stops, which takes half a minute.
    private void drop() {
        try (Connection connection = server.dataSource("postgres").getConnection()) {
            execute(connection, "drop database if exists " + name + " with (force)");
        } catch (SQLException inUse) {
            // An active replication slot or a prepared transaction keeps it, and it goes with the server.
        }
    }

    @Override
    public synchronized void close() {
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (Exception e) {
                throw new IllegalStateException("Could not clean up after the test", e);
            }
        }
    }

    private static final class Shared {
        // Autovacuum would spend its time on the databases of tests that have ended.
        static final LocalPostgres SERVER = LocalPostgres.start(Map.of(
                "wal_level", "logical",
                "max_prepared_transactions", "10",
                "autovacuum_naptime", "1d"));
    }
}
