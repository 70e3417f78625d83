package dev.afterword.bench.harness;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What a trial is given: an empty database, the scale of the run, and a place for its figures. */
public final class Run {
    /** Starts each line of a trial's output that holds a figure. */
    public static final String FIGURE = "figure\t";

    private static final int CONNECTIONS = 34;

    private final String url;
    private final double scale;
    private final Duration longRun;
    private @Nullable HikariDataSource pool;

    public Run(String url, double scale, Duration longRun) {
        this.url = url;
        this.scale = scale;
        this.longRun = longRun;
    }

    /** The reverse of {@link #arguments}. */
    public static Run from(String[] arguments) {
        return new Run(arguments[0], Double.parseDouble(arguments[1]), Duration.parse(arguments[2]));
    }

    /** This run as the first three arguments of another JVM, followed by these. */
    public List<String> arguments(String... more) {
        return Stream.concat(Stream.of(url, Double.toString(scale), longRun.toString()), Stream.of(more))
                .toList();
    }

    public static Path checkout() {
        return Path.of(System.getProperty("afterword.checkout"));
    }

    /** The JDBC URL of the trial's database. */
    public String url() {
        return url;
    }

    public synchronized DataSource pool() {
        if (pool == null) {
            pool = newPool(CONNECTIONS);
        }
        return pool;
    }

    public HikariDataSource newPool(int connections) {
        var config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(connections);
        config.setMinimumIdle(1);
        return new HikariDataSource(config);
    }

    /** A number of messages at this run's scale. */
    public int count(int full) {
        return Math.max(1, (int) (full * scale));
    }

    /** A length of time at this run's scale. */
    public Duration seconds(double full) {
        return Duration.of((long) (full * scale * 1e6), ChronoUnit.MICROS);
    }

    /** How long the workloads under an old snapshot last. */
    public Duration longRun() {
        return longRun;
    }

    /** Reports a figure. Its name says its unit. */
    public void record(String figure, double value) {
        System.out.println(FIGURE + figure + "\t" + value);
    }

    /** Fails the trial if a count is not what the work should have left. */
    public static void expect(String what, long expected, long found) {
        if (found != expected) {
            throw new IllegalStateException("Expected %d %s, but found %d".formatted(expected, what, found));
        }
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = pool().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The first column of the first row. */
    public String text(String sql) throws SQLException {
        try (Connection connection = pool().getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }

    public double number(String sql) throws SQLException {
        return Double.parseDouble(text(sql));
    }

    /** Waits until the query, a {@code select} of unfinished work, finds no row. */
    public void awaitNone(String query) throws SQLException, InterruptedException {
        long deadline = System.nanoTime() + Arrivals.PATIENCE.toNanos();
        while (text("select exists (" + query + ")").equals("t")) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("Rows are left: " + query);
            }
            Thread.sleep(5);
        }
    }

    /** Leaves the database with no cleaning or flushing to do during the next timing. */
    public void tidy() throws SQLException {
        execute("vacuum analyze");
        execute("checkpoint");
    }
}
