package dev.afterword.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.AfterwordException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the connection pools of the commands. A pool connects when it is first used. */
final class Connections {
    private static final List<String> ALWAYS =
            List.of("ApplicationName=afterword", "connectTimeout=5", "loginTimeout=15", "tcpKeepAlive=true");
    // Longer than any statement of a relay, but it ends the wait for a server that has gone silent.
    private static final List<String> SERVICE = List.of("socketTimeout=60", "targetServerType=primary");
    private static final List<String> COMMAND = List.of("targetServerType=preferPrimary");
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final int TRIES_FOR_EACH_WARNING = 15;
    private static final int POOL_SIZE = 8;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Set<String> TEMPORARY_STATES =
            Set.of("08001", "08003", "08006", "08P01", "53300", "57P01", "57P02", "57P03");

    private Connections() {}

    /** For what runs until stopped: it outlives outages, and follows the primary among the URL's hosts. */
    static HikariDataSource forService(DatabaseUrl url) {
        HikariDataSource pool = pool(source(url, SERVICE));
        pool.setInitializationFailTimeout(-1);
        return pool;
    }

    /** For one command: it fails at once, with the server's own words, and lets a statement take its time. */
    static HikariDataSource forCommand(DatabaseUrl url) {
        return pool(source(url, COMMAND));
    }

    /** Waits out an outage, but not a wrong password or database. False if the stop came first. */
    static boolean awaitServer(DatabaseUrl url, DataSource pool, CountDownLatch stop) throws InterruptedException {
        for (int tries = 0; ; tries++) {
            try {
                source(url, SERVICE).getConnection().close();
                // A pool that was asked during the outage backs off, and may take seconds to try again.
                pool.getConnection().close();
                return true;
            } catch (SQLException e) {
                if (!(e instanceof SQLTransientConnectionException)
                        && !TEMPORARY_STATES.contains(String.valueOf(e.getSQLState()))) {
                    throw new AfterwordException("Cannot connect to " + url + ": " + e.getMessage(), e);
                }
                if (tries % TRIES_FOR_EACH_WARNING == 0) {
                    LOG.warn("Waiting for the database at {}: {}", url, e.getMessage());
                }
            }
            if (stop.await(1, TimeUnit.SECONDS)) {
                return false;
            }
        }
    }

    private static DataSource source(DatabaseUrl url, List<String> defaults) {
        return new Connector(
                url, Stream.concat(ALWAYS.stream(), defaults.stream()).toList());
    }

    private static HikariDataSource pool(DataSource source) {
        var pool = new HikariDataSource();
        pool.setPoolName("afterword");
        pool.setDataSource(source);
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.setConnectionTimeout(TIMEOUT.toMillis());
        pool.setValidationTimeout(TIMEOUT.toMillis() / 2);
        return pool;
    }
}
