package dev.afterword.bench.harness;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.EOFException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What a trial is given: an empty database, the scale of the run, and a place for its figures. */
public final class Run {
    /** Starts each line of a trial's output that holds a figure. */
    public static final String FIGURE = "figure\t";

    /** The line by which a trial hands the machine to the next contender. */
    public static final String TURN_OVER = "turn over";

    private static final int CONNECTIONS = 34;

    private final String url;
    private final double scale;
    private final int rounds;
    private final int longRunSeconds;
    private @Nullable HikariDataSource pool;

    /** With {@code longRunSeconds} at 0, each long workload has its own length. */
    public Run(String url, double scale, int rounds, int longRunSeconds) {
        this.url = url;
        this.scale = scale;
        this.rounds = rounds;
        this.longRunSeconds = longRunSeconds;
    }

    /** The reverse of {@link #arguments}. */
    public static Run from(String[] arguments) {
        return new Run(
                arguments[0],
                Double.parseDouble(arguments[1]),
                Integer.parseInt(arguments[2]),
                Integer.parseInt(arguments[3]));
    }

    /** This run as the first four arguments of another JVM, followed by these. */
    public List<String> arguments(String... more) {
        return Stream.concat(
                        Stream.of(
                                url,
                                Double.toString(scale),
                                Integer.toString(rounds),
                                Integer.toString(longRunSeconds)),
                        Stream.of(more))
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

    /** How long a workload lasts that is this long unless the command line says otherwise. */
    public Duration longRun(Duration usual) {
        return longRunSeconds == 0 ? usual : Duration.ofSeconds(longRunSeconds);
    }

    /** The same run in another database. */
    public Run at(String otherUrl) {
        return new Run(otherUrl, scale, rounds, longRunSeconds);
    }

    public int rounds() {
        return rounds;
    }

    /**
     * Measures once in each round. Before each, the other contenders have their turn, so that a slow spell of the
     * machine falls on all alike.
     */
    public <T> List<T> inRounds(Callable<T> round) throws Exception {
        var results = new ArrayList<T>();
        while (results.size() < rounds) {
            // Otherwise autovacuum would clean up after this contender in another's time.
            execute("vacuum analyze");
            System.out.println(TURN_OVER);
            if (System.in.read() < 0) {
                throw new EOFException("The benchmark has ended");
            }
            results.add(round.call());
        }
        return results;
    }

    /** Reports the median of each figure that the rounds measure. */
    public void recordMedians(Callable<Map<String, Double>> round) throws Exception {
        var figures = new TreeMap<String, List<Double>>();
        inRounds(round)
                .forEach(
                        one -> one.forEach((figure, value) -> figures.computeIfAbsent(figure, name -> new ArrayList<>())
                                .add(value)));
        figures.forEach((figure, values) -> record(figure, Samples.of(values).median()));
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
        long deadline = System.nanoTime() + Arrivals.TIMEOUT.toNanos();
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
