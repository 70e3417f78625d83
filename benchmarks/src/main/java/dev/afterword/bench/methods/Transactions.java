package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.util.ArrayList;

/** Times business transactions that each stage a message. */
public final class Transactions {
    public static final String FEW = "transactions/s, 8 writers";
    public static final String MANY = "transactions/s, 64 writers";
    public static final String DELIVERED = "delivered messages/s";
    public static final int FEW_WRITERS = 8;

    private static final int MANY_WRITERS = 64;
    private static final int WINDOWS = 3;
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
        measure();
        finish(session);
    }

    /** The relay runs only afterwards, to show that every message is there. */
    public void alone() throws Exception {
        measure();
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

    private void measure() throws Exception {
        write(MANY_WRITERS, WARM_UP_SECONDS);
        var few = new ArrayList<Double>();
        var many = new ArrayList<Double>();
        for (int window = 0; window < WINDOWS; window++) {
            few.add(write(FEW_WRITERS, WINDOW_SECONDS));
            many.add(write(MANY_WRITERS, WINDOW_SECONDS));
        }
        run.record(FEW, Samples.of(few).median());
        run.record(MANY, Samples.of(many).median());
    }

    private double write(int threads, double seconds) throws Exception {
        return writers.write(threads, run.seconds(seconds), writers.jdbc(contender::stage));
    }

    private void finish(Contender.Session session) throws Exception {
        arrivals.await(writers.total());
        session.stop();
    }
}
