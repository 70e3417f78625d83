package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** What it costs a transaction to move or to cancel one of many waiting timers. */
final class Timers {
    private static final String STAGE = "microseconds to stage and commit";
    private static final String REPLACE = "microseconds to replace and commit";
    private static final String CANCEL = "microseconds to cancel and commit";
    private static final int WAITING = 1_000_000;
    private static final int CALLS = 3_000;
    /** A prime, so that steps of this size visit the timers all over the table, and none twice. */
    private static final long STRIDE = 7919;

    private Timers() {}

    static List<Workload> all() {
        return List.of(Workload.of("timers", "Replace and cancel beside a million waiting timers, relay running")
                .trial(AFTERWORD, Timers::measure)
                .target(atMost(2, REPLACE).timesOwn(STAGE))
                .target(atMost(2, CANCEL).timesOwn(STAGE)));
    }

    private static void measure(Run run) throws Exception {
        int waiting = run.count(WAITING);
        int calls = run.count(CALLS);
        Afterword afterword = new Afterword(run).drafting(Timers::timer);
        Outbox outbox = afterword.outbox();
        afterword.install();
        afterword.preload(0, waiting);
        Contender.Session relay = afterword.consume(new Arrivals());
        run.awaitNone("select from afterword.unsealed");
        var step = new AtomicInteger();
        try (Connection tx = run.pool().getConnection()) {
            tx.setAutoCommit(false);
            IntConsumer stage = n -> outbox.stage(tx, Afterword.plain(n).withDelay(Duration.ofDays(1)));
            IntConsumer replace = n -> outbox.stage(tx, timer(n));
            IntConsumer cancel = n -> Run.expect("cancelled", 1, outbox.cancel(tx, Afterword.QUEUE, key(n)) ? 1 : 0);
            run.recordMedians(() -> Map.of(
                    STAGE, micros(tx, stage, step, calls, waiting),
                    REPLACE, micros(tx, replace, step, calls, waiting),
                    CANCEL, micros(tx, cancel, step, calls, waiting)));
        }
        relay.stop();
    }

    /** The first half of the calls warms up. */
    private static double micros(Connection tx, IntConsumer call, AtomicInteger step, int calls, int waiting)
            throws SQLException {
        long start = 0;
        for (int i = 0; i < 2 * calls; i++) {
            start = i == calls ? System.nanoTime() : start;
            call.accept((int) (step.getAndIncrement() * STRIDE % waiting));
            tx.commit();
        }
        return Samples.secondsSince(start) * 1e6 / calls;
    }

    private static Draft timer(int number) {
        return Afterword.plain(number)
                .withDelay(Duration.ofDays(1).plusSeconds(number))
                .withReplaceKey(key(number));
    }

    private static String key(int number) {
        return "order-" + number;
    }
}
