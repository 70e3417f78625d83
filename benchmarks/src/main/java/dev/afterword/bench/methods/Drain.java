package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.util.Collections;
import java.util.List;

/** Times how fast a contender delivers a backlog: from its start until it has recorded the last delivery. */
public final class Drain {
    public static final String RATE = "messages/s";

    private static final int WARM_UP_ROUNDS = 3;

    private final Run run;
    private final Contender contender;
    private final Arrivals arrivals;
    private int total;
    private int waiting;

    /** Installs the contender. */
    public Drain(Run run, Contender contender, Arrivals arrivals) throws Exception {
        this.run = run;
        this.contender = contender;
        this.arrivals = arrivals;
        contender.install();
    }

    /** The whole method, for a backlog of this many messages at full scale. Returns how many were sent in all. */
    public static int measure(Run run, Contender contender, int backlog) throws Exception {
        return new Drain(run, contender, new Arrivals()).measure(backlog);
    }

    /** The same after one more round, for network clients and engines that take long to compile. */
    public static int measureSlowToWarm(Run run, Contender contender, int backlog) throws Exception {
        var drain = new Drain(run, contender, new Arrivals());
        drain.round(run.count(2 * backlog));
        return drain.measure(backlog);
    }

    /** Warms up, then records the median of the rounds. */
    public int measure(int fullBacklog) throws Exception {
        int backlog = run.count(fullBacklog);
        // In several rounds: on few cores, the JIT compiler gets its turn between them.
        for (int i = 0; i < WARM_UP_ROUNDS; i++) {
            round(run.count(fullBacklog / WARM_UP_ROUNDS));
        }
        List<Double> rates = run.inRounds(() -> round(backlog));
        run.record(RATE, Samples.of(rates).median());
        run.record("slowest round", Collections.min(rates));
        run.record("fastest round", Collections.max(rates));
        run.record("backlog", backlog);
        return total;
    }

    /** Preloads, tidies and drains. Returns the messages a second. */
    public double round(int backlog) throws Exception {
        preload(backlog);
        run.tidy();
        return drain();
    }

    public void preload(int messages) throws Exception {
        contender.preload(total, total + messages);
        total += messages;
        waiting += messages;
    }

    /** Delivers what was preloaded. Returns the messages a second. */
    public double drain() throws Exception {
        long start = System.nanoTime();
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(total);
        session.awaitRecorded();
        double rate = waiting / Samples.secondsSince(start + session.startUp().toNanos());
        session.stop();
        waiting = 0;
        return rate;
    }
}
