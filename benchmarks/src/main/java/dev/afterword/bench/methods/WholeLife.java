package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.sql.Connection;
import java.util.Map;

/** Times all that a message costs: staging it, delivering it, and pruning it with the vacuum that follows. */
public final class WholeLife {
    public static final String RATE = "messages/s";
    public static final String WAL = "WAL bytes a message";

    private static final int MESSAGES = 300_000;
    private static final int WARM_UP_ROUNDS = 3;
    private static final int IN_A_TRANSACTION = 1_000;

    private final Run run;
    private final Contender.Bulk contender;
    private final int copies;
    private final Arrivals arrivals = new Arrivals();
    private int total;

    private interface Phase {
        void run() throws Exception;
    }

    private WholeLife(Run run, Contender.Bulk contender, int copies) {
        this.run = run;
        this.contender = contender;
        this.copies = copies;
    }

    /** Each message must arrive this many times, under as many different numbers. */
    public static void measure(Run run, Contender.Bulk contender, int copies) throws Exception {
        var method = new WholeLife(run, contender, copies);
        contender.install();
        for (int i = 0; i < WARM_UP_ROUNDS; i++) {
            method.round(run.count(MESSAGES / WARM_UP_ROUNDS));
        }
        run.recordMedians(() -> method.round(run.count(MESSAGES)));
    }

    private Map<String, Double> round(int messages) throws Exception {
        var wal = new Wal(run);
        double staging = seconds(() -> stage(messages));
        double delivering = seconds(this::deliver);
        double pruning = seconds(() -> {
            contender.prune();
            run.execute("vacuum");
        });
        double bytes = wal.bytes();
        run.awaitNone(contender.stored());
        return Map.of(
                RATE,
                messages / (staging + delivering + pruning),
                WAL,
                bytes / messages,
                "phase 1, staged/s",
                messages / staging,
                "phase 2, delivered/s",
                messages / delivering,
                "phase 3, pruned/s",
                messages / pruning);
    }

    // In production a checkpoint falls between the phases, so that the next change to a page logs all of it.
    private double seconds(Phase phase) throws Exception {
        run.execute("checkpoint");
        long start = System.nanoTime();
        phase.run();
        return Samples.secondsSince(start);
    }

    private void stage(int messages) throws Exception {
        int end = total + messages;
        try (Connection tx = run.pool().getConnection()) {
            tx.setAutoCommit(false);
            for (int from = total; from < end; from += IN_A_TRANSACTION) {
                contender.stageAll(tx, from, Math.min(end, from + IN_A_TRANSACTION));
                tx.commit();
            }
        }
        total = end;
    }

    private void deliver() throws Exception {
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(total * copies);
        session.awaitRecorded();
        session.stop();
    }
}
