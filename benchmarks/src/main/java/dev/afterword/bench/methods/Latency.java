package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.sql.Connection;
import java.util.List;
import java.util.stream.LongStream;

/** Times from just before a commit to the handler, which is in another process, on the machine's monotonic clock. */
public final class Latency {
    public static final String MEDIAN = "median ms";
    public static final String P99 = "p99 ms";

    private static final int WARM_UP = 8_000;
    private static final int WARM_UP_RATE = 1_500;
    private static final int MESSAGES = 2_000;
    private static final int RATE = 200;

    private Latency() {}

    /** The contender needs a public constructor that takes the run, for the writer's process. */
    public static void measure(Run run, Contender.Staging contender) throws Exception {
        int warmUp = run.count(WARM_UP);
        int total = warmUp + run.count(MESSAGES);
        var arrivals = Arrivals.timed(total);
        contender.install();
        Contender.Session session = contender.consume(arrivals);
        List<String> arguments = run.arguments(contender.getClass().getName());
        try (Child writer = Child.java(List.of("-Xmx256m"), Latency.class, arguments)) {
            writer.receive();
            arrivals.await(warmUp);
            writer.send("go");
            long[] committed = writer.lines().mapToLong(Long::parseLong).toArray();
            arrivals.await(total);
            record(run, "", arrivals.millisAfter(warmUp, total, number -> committed[number - warmUp]));
        }
        session.stop();
    }

    public static void record(Run run, String prefix, Samples millis) {
        run.record(prefix + MEDIAN, millis.median());
        run.record(prefix + P99, millis.p99());
    }

    /** The writer: warms up, waits for a line, writes, and prints the time of each commit. */
    public static void main(String[] arguments) throws Exception {
        Run run = Run.from(arguments);
        Contender.Staging contender = Class.forName(arguments[3])
                .asSubclass(Contender.Staging.class)
                .getConstructor(Run.class)
                .newInstance(run);
        try (Connection tx = run.pool().getConnection()) {
            tx.setAutoCommit(false);
            // The last quarter is slower, so that what runs between sleeps is compiled too.
            int quick = run.count(WARM_UP) / 4 * 3;
            write(tx, contender, 0, quick, WARM_UP_RATE);
            write(tx, contender, quick, run.count(WARM_UP) - quick, RATE);
            System.out.println("warm");
            if (System.in.read() >= 0) {
                LongStream.of(write(tx, contender, run.count(WARM_UP), run.count(MESSAGES), RATE))
                        .forEach(System.out::println);
            }
        }
        System.exit(0);
    }

    private static long[] write(Connection tx, Contender.Staging contender, int from, int count, int rate)
            throws Exception {
        long[] committed = new long[count];
        Pace pace = Pace.fromNow(rate);
        for (int turn = 0; turn < count; turn++) {
            pace.awaitTurn(turn);
            contender.stage(tx, from + turn);
            committed[turn] = System.nanoTime();
            tx.commit();
        }
        return committed;
    }
}
