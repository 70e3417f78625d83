package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.postgresql.PGConnection;

/**
 * Measures the processor time that one staged message adds to a business transaction on the server. Two connections
 * take turns, one staging and one not, and the system says what each one's server process has used.
 */
public final class ServerCpu {
    public static final String ADDED = "microseconds of server CPU added";

    private static final int TRANSACTIONS = 8_000;

    private final Contender.Staging contender;
    private final Connection plain;
    private final Connection staging;
    private int total;

    private ServerCpu(Run run, Contender.Staging contender) throws SQLException {
        this.contender = contender;
        var writers = new Writers(run, 2);
        plain = connect(writers);
        staging = connect(writers);
    }

    public static void measure(Run run, Contender.Staging contender) throws Exception {
        contender.install();
        var method = new ServerCpu(run, contender);
        method.round(run.count(TRANSACTIONS / 4));
        run.recordMedians(() -> method.round(run.count(TRANSACTIONS)));
        var arrivals = new Arrivals();
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(method.total);
        session.stop();
    }

    private Map<String, Double> round(int transactions) throws Exception {
        double plainBefore = micros(plain);
        double stagingBefore = micros(staging);
        for (int i = 0; i < transactions; i++, total++) {
            Writers.insertOrder(plain, total);
            plain.commit();
            Writers.insertOrder(staging, total);
            contender.stage(staging, total);
            staging.commit();
        }
        double alone = (micros(plain) - plainBefore) / transactions;
        double withMessage = (micros(staging) - stagingBefore) / transactions;
        return Map.of(ADDED, withMessage - alone, "microseconds without the message", alone);
    }

    // Waiting for the disk is the same with and without the message, and would only make the measurement longer.
    private static Connection connect(Writers writers) throws SQLException {
        Connection connection = writers.pool().getConnection();
        try (Statement statement = connection.createStatement()) {
            statement.execute("set synchronous_commit = off");
        }
        connection.setAutoCommit(false);
        return connection;
    }

    private static double micros(Connection connection) throws SQLException {
        return ProcessHandle.of(connection.unwrap(PGConnection.class).getBackendPID())
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElseThrow()
                        .toNanos()
                / 1e3;
    }
}
