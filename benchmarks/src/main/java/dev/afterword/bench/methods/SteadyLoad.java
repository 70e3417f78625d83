package dev.afterword.bench.methods;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Times from commit to arrival at 1,000 transactions a second, early and late in a run. */
public final class SteadyLoad {
    public static final String FIRST = "first tenth, ";
    public static final String LAST = "last tenth, ";
    public static final String BEHIND = "seconds behind at the end";

    public static final String DISK_MIDDLE = "database's peak MB, middle third";
    public static final String DISK_LAST = "database's peak MB, last third";
    public static final int TRANSACTIONS_A_SECOND = 1_000;

    private static final int TIMED_TRANSACTIONS = 15_000;
    private static final int WRITERS = 4;
    private static final int WARM_UP_TRANSACTIONS = 15_000;

    private final Afterword afterword;
    private final int perTransaction;
    private final long[] committed;
    private final Arrivals arrivals;

    private SteadyLoad(Afterword afterword, int perTransaction, int transactions) {
        this.afterword = afterword;
        this.perTransaction = perTransaction;
        committed = new long[transactions];
        arrivals = Arrivals.timed(transactions * perTransaction);
    }

    /** One message in each transaction. */
    public static void measure(Run run, Afterword afterword) throws Exception {
        int warmUp = run.count(WARM_UP_TRANSACTIONS);
        int end = warmUp + run.count(TIMED_TRANSACTIONS);
        var method = new SteadyLoad(afterword, 1, end);
        afterword.install();
        Contender.Session session = afterword.consume(method.arrivals);
        method.write(0, warmUp);
        method.write(warmUp, end);
        session.stop();
        method.record(run, warmUp, end);
    }

    /** While one snapshot stays open, as during a backup. The transactions share this rate of messages. */
    public static void underAnOldSnapshot(Run run, Afterword afterword, int messagesASecond) throws Exception {
        int warmUp = run.count(WARM_UP_TRANSACTIONS);
        Duration length = run.longRun(Duration.ofMinutes(10));
        int timed = (int) length.toSeconds() * TRANSACTIONS_A_SECOND;
        int end = warmUp + timed;
        var method = new SteadyLoad(afterword, messagesASecond / TRANSACTIONS_A_SECOND, end);
        afterword.install();
        Contender.Session session = afterword.consume(method.arrivals);
        method.write(0, warmUp);
        try (Connection holder = run.pool().getConnection();
                Statement statement = holder.createStatement()) {
            statement.execute("begin isolation level repeatable read; select count(*) from pg_class");
            long start = System.nanoTime();
            method.write(warmUp, end);
            run.record(BEHIND, Math.max(0, Samples.secondsSince(start + length.toNanos())));
            run.record(
                    "snapshot's age, transactions", run.number("select max(age(backend_xmin)) from pg_stat_activity"));
            statement.execute("rollback");
        }
        session.stop();
        method.record(run, warmUp, end);
    }

    /** Also watches the size of the database, which must stop growing once pruning has begun. */
    public static void watchingTheDisk(Run run, Afterword afterword, Duration length) throws Exception {
        int warmUp = run.count(WARM_UP_TRANSACTIONS);
        int end = warmUp + (int) length.toSeconds() * TRANSACTIONS_A_SECOND;
        var method = new SteadyLoad(afterword, 1, end);
        afterword.install();
        Contender.Session session = afterword.consume(method.arrivals);
        method.write(0, warmUp);
        long start = System.nanoTime();
        Parallel load = Parallel.start(1, thread -> method.write(warmUp, end));
        double[] peakOfThird = new double[3];
        Pace pace = Pace.even(1);
        for (int second = 0; second < length.toSeconds(); second++) {
            pace.awaitTurn(second);
            int third = (int) (second * 3L / length.toSeconds());
            peakOfThird[third] =
                    Math.max(peakOfThird[third], run.number("select pg_database_size(current_database())") / 1e6);
        }
        load.join();
        run.record(BEHIND, Math.max(0, Samples.secondsSince(start + length.toNanos())));
        session.stop();
        method.record(run, warmUp, end);
        run.record(DISK_MIDDLE, peakOfThird[1]);
        run.record(DISK_LAST, peakOfThird[2]);
        Run.expect(
                "dead letters",
                (end - 1) / TRANSACTIONS_A_SECOND + 1,
                afterword.outbox().admin().status().dead());
    }

    private void record(Run run, int from, int to) {
        int tenth = (to - from) / 10;
        Latency.record(run, FIRST, millis(from, from + tenth));
        Latency.record(run, LAST, millis(to - tenth, to));
    }

    private void write(int from, int to) throws Exception {
        var next = new AtomicInteger(from);
        Pace pace = Pace.even(TRANSACTIONS_A_SECOND);
        Parallel.start(WRITERS, thread -> {
                    for (int turn = next.getAndIncrement(); turn < to; turn = next.getAndIncrement()) {
                        pace.awaitTurn(turn - from);
                        commit(turn);
                    }
                })
                .join();
        arrivals.await(to * perTransaction);
    }

    private void commit(int transaction) throws Exception {
        afterword.outbox().inTransaction(tx -> {
            afterword.stageAll(tx, transaction * perTransaction, (transaction + 1) * perTransaction);
            committed[transaction] = System.nanoTime();
        });
    }

    private Samples millis(int from, int to) {
        return arrivals.millisAfter(from * perTransaction, to * perTransaction, n -> committed[n / perTransaction]);
    }
}
