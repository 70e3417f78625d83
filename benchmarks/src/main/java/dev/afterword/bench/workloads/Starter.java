package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.Boot;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Transactions;
import dev.afterword.bench.methods.Writers;
import dev.afterword.spring.TransactionalOutbox;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Staging in Spring transactions. The two sides take turns in one JVM, as two runs differ by more than the target. */
final class Starter {
    private static final String SPRING = "transactions/s, through the starter";
    private static final String JDBC = "transactions/s, plain JDBC";
    private static final int WRITERS = Transactions.FEW_WRITERS;
    private static final int WARM_UP_TURNS = 10;
    private static final int TURNS = 11;
    private static final double TURN_SECONDS = 0.5;

    private Starter() {}

    static List<Workload> all() {
        return List.of(Workload.of("starter", "Staging through the Spring Boot starter, 8 writers")
                .trial(AFTERWORD, Starter::measure)
                .target(atLeast(0.95, SPRING).timesOwn(JDBC)));
    }

    private static void measure(Run run) throws Exception {
        var afterword = new Afterword(run);
        afterword.install();
        var writers = new Writers(run, WRITERS);
        Writers.Transaction spring = inSpring(Boot.start(writers.pool(), List.of(), "namastack.outbox.enabled=false"));
        Writers.Transaction jdbc = writers.jdbc(afterword::stage);
        var springRates = new ArrayList<Double>();
        var jdbcRates = new ArrayList<Double>();
        for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
            springRates.add(writers.write(WRITERS, run.seconds(TURN_SECONDS), spring));
            jdbcRates.add(writers.write(WRITERS, run.seconds(TURN_SECONDS), jdbc));
        }
        run.record(SPRING, warmMedian(springRates));
        run.record(JDBC, warmMedian(jdbcRates));
        var arrivals = new Arrivals();
        Contender.Session session = afterword.consume(arrivals);
        arrivals.await(writers.total());
        session.stop();
    }

    private static Writers.Transaction inSpring(ApplicationContext context) {
        TransactionTemplate transactions = context.getBean(TransactionTemplate.class);
        JdbcTemplate sql = context.getBean(JdbcTemplate.class);
        TransactionalOutbox outbox = context.getBean(TransactionalOutbox.class);
        return number -> transactions.executeWithoutResult(status -> {
            sql.execute((ConnectionCallback<Boolean>) (Connection tx) -> {
                Writers.insertOrder(tx, number);
                return true;
            });
            outbox.stage(Afterword.plain(number));
        });
    }

    private static double warmMedian(List<Double> rates) {
        return Samples.of(rates.subList(WARM_UP_TURNS, rates.size())).median();
    }
}
