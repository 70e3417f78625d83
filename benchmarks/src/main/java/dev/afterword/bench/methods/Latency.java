package dev.afterword.bench.methods;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/** Times from just before a commit to the handler, which is in another process, on the machine's monotonic clock. */
public final class Latency {
    public static final String MEDIAN = "median ms";
    public static final String P99 = "p99 ms";

    private static final int MOST_MESSAGES = 1_000_000;
    private static final int RATE = 200;
    private static final int WRITERS_UNDER_LOAD = 4;

    private final Run run;
    private final Arrivals arrivals = Arrivals.timed(MOST_MESSAGES);
    private final Contender.Session session;
    private final Child writer;
    private int total;

    private record Measured(Samples millis, double rate) {}

    /** The contender needs a public constructor that takes the run, for the writer's process. */
    private Latency(Run run, Contender.Staging contender) throws Exception {
        this.run = run;
        contender.install();
        session = contender.consume(arrivals);
        writer = Child.java(
                List.of("-Xmx256m"),
                Latency.class,
                run.arguments(contender.getClass().getName()));
        write(4, 1_500, 1);
        // Then more slowly, so that what runs between sleeps is compiled too.
        write(10, RATE, 1);
    }

    /** One writer, at an even 200 transactions a second. */
    public static void measure(Run run, Contender.Staging contender) throws Exception {
        var method = new Latency(run, contender);
        record(
                run,
                "",
                Samples.pooled(run.inRounds(() -> method.write(4, RATE, 1).millis())));
        method.stop();
    }

    /** Four writers whose transactions come at random, at each of these rates by turns. */
    public static void underLoad(Run run, Contender.Staging contender, List<Integer> rates) throws Exception {
        var method = new Latency(run, contender);
        method.write(6, rates.get(rates.size() - 1), WRITERS_UNDER_LOAD);
        run.recordMedians(() -> {
            var figures = new HashMap<String, Double>();
            for (int rate : rates) {
                Measured measured = method.write(3, rate, WRITERS_UNDER_LOAD);
                figures.put(at(rate) + MEDIAN, measured.millis().median());
                figures.put(at(rate) + P99, measured.millis().p99());
                figures.put(at(rate) + "transactions/s reached", measured.rate());
            }
            return figures;
        });
        method.stop();
    }

    /** What the names of the figures for this rate begin with. */
    public static String at(int rate) {
        return String.format(Locale.ROOT, "at %,d/s, ", rate);
    }

    public static void record(Run run, String prefix, Samples millis) {
        run.record(prefix + MEDIAN, millis.median());
        run.record(prefix + P99, millis.p99());
    }

    private Measured write(int seconds, int rate, int writers) throws Exception {
        int from = total;
        long[] committed = new long[run.count(seconds * rate)];
        total += committed.length;
        long start = System.nanoTime();
        writer.send(from + " " + committed.length + " " + rate + " " + writers);
        for (int i = 0; i < committed.length; i++) {
            committed[i] = Long.parseLong(writer.receive());
        }
        arrivals.await(total);
        double took = (LongStream.of(committed).max().orElseThrow() - start) / 1e9;
        return new Measured(
                arrivals.millisAfter(from, total, number -> committed[number - from]), committed.length / took);
    }

    private void stop() throws Exception {
        writer.close();
        session.stop();
    }

    /** The writers' process. For each line that {@link #write} sends, it writes and then prints each commit's time. */
    public static void main(String[] arguments) throws Exception {
        Run run = Run.from(arguments);
        Contender.Staging contender = Class.forName(arguments[4])
                .asSubclass(Contender.Staging.class)
                .getConstructor(Run.class)
                .newInstance(run);
        for (var orders = new Scanner(System.in, UTF_8); orders.hasNextInt(); ) {
            long[] committed =
                    commit(run, contender, orders.nextInt(), orders.nextInt(), orders.nextInt(), orders.nextInt());
            // Printing would take the processor from the last deliveries.
            Thread.sleep(100);
            LongStream.of(committed).forEach(System.out::println);
        }
        System.exit(0);
    }

    private static long[] commit(Run run, Contender.Staging contender, int from, int count, int rate, int writers)
            throws Exception {
        long[] committed = new long[count];
        var next = new AtomicInteger();
        Pace pace = writers == 1 ? Pace.even(rate) : Pace.random(rate, count);
        Parallel.start(writers, thread -> {
                    try (Connection tx = run.pool().getConnection()) {
                        tx.setAutoCommit(false);
                        for (int turn = next.getAndIncrement(); turn < count; turn = next.getAndIncrement()) {
                            pace.awaitTurn(turn);
                            contender.stage(tx, from + turn);
                            committed[turn] = System.nanoTime();
                            tx.commit();
                        }
                    }
                })
                .join();
        return committed;
    }
}
