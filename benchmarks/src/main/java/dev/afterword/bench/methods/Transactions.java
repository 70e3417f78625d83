package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.util.Map;

/** Times business transactions that each stage a message. */
public final class Transactions {
    public static final String FEW = "transactions/s, 8 writers";
    public static final String MANY = "transactions/s, 64 writers";
    public static final String DELIVERED = "delivered messages/s";
    public static final int FEW_WRITERS = 8;

    private static final int MANY_WRITERS = 64;
    private static final double WARM_UP_SECONDS = 15;
    private static final double WINDOW_SECONDS = 3;
    private static final double SUSTAINED_SECONDS = 60;

    private final Run run;
    private final Contender.Staging contender;
    private final Arrivals arrivals = new Arrivals();
    private final Writers writers;

    public Transactions(Run run, Contender.Staging contender) throws Exception {
        this.run = run;
        this.contender = contender;
        contender.install();
        writers = new Writers(run, MANY_WRITERS);
    }

    public void besideRelay() throws Exception {
        Contender.Session session = contender.consume(arrivals);
        measure(true);
        finish(session);
    }

    /** The relay runs only afterwards, to show that every message is there. */
    public void alone() throws Exception {
        measure(false);
        finish(contender.consume(arrivals));
    }

    /** Counts only what is also delivered in the time, so that building a backlog gains nothing. */
    public void sustained() throws Exception {
        Contender.Session session = contender.consume(arrivals);
        write(FEW_WRITERS, WARM_UP_SECONDS);
        arrivals.await(writers.total());
        int before = arrivals.count();
        long start = System.nanoTime();
        double staged = write(FEW_WRITERS, SUSTAINED_SECONDS);
        run.record(DELIVERED, (arrivals.count() - before) / Samples.secondsSince(start));
        run.record(FEW, staged);
        finish(session);
    }

    /** A relay that is behind must catch up before the turn ends, or it would work in another contender's time. */
    private void measure(boolean relayRuns) throws Exception {
        write(MANY_WRITERS, WARM_UP_SECONDS);
        arrivals.await(relayRuns ? writers.total() : 0);
        run.recordMedians(() -> {
            var rates = Map.of(FEW, write(FEW_WRITERS, WINDOW_SECONDS), MANY, write(MANY_WRITERS, WINDOW_SECONDS));
            arrivals.await(relayRuns ? writers.total() : 0);
            return rates;
        });
    }

    private double write(int threads, double seconds) throws Exception {
        return writers.write(threads, run.seconds(seconds), writers.jdbc(contender::stage));
    }

    private void finish(Contender.Session session) throws Exception {
        arrivals.await(writers.total());
        session.stop();
    }
}
