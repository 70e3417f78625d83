package dev.afterword.bench.contenders;

import com.gruelbox.transactionoutbox.Dialect;
import com.gruelbox.transactionoutbox.Instantiator;
import com.gruelbox.transactionoutbox.Persistor;
import com.gruelbox.transactionoutbox.Submitter;
import com.gruelbox.transactionoutbox.TransactionManager;
import com.gruelbox.transactionoutbox.TransactionOutbox;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** gruelbox transaction-outbox: one flush loop, batches of 4,096 and 8 workers. A finished entry is deleted. */
public final class Gruelbox implements Contender {
    private static final int BATCH = 4_096;
    private static final int WORKERS = 8;
    private static final Duration UNTIL_DUE = Duration.ofMillis(200);

    private final Run run;
    private final TransactionManager transactions;

    /** It stores calls of methods. */
    public interface Receiver {
        void receive(String payload);
    }

    public Gruelbox(Run run) {
        this.run = run;
        transactions = TransactionManager.fromDataSource(run.pool());
    }

    @Override
    public void install() {
        builder().build().initialize();
    }

    @Override
    public void preload(int from, int to) throws InterruptedException {
        TransactionOutbox outbox = builder()
                .submitter((entry, deliver) -> {})
                .attemptFrequency(UNTIL_DUE)
                .build();
        transactions.inTransaction(() -> IntStream.range(from, to)
                .forEach(number -> outbox.schedule(Receiver.class).receive(Payloads.text(number))));
        Thread.sleep(UNTIL_DUE.toMillis());
    }

    @Override
    public Session consume(Arrivals arrivals) {
        var workers = new ThreadPoolExecutor(
                WORKERS,
                WORKERS,
                0,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(2 * BATCH),
                new ThreadPoolExecutor.CallerRunsPolicy());
        Receiver receiver = payload -> arrivals.record(Payloads.number(payload));
        TransactionOutbox outbox = builder()
                .instantiator(Instantiator.using(type -> receiver))
                .submitter(Submitter.withExecutor(workers))
                .flushBatchSize(BATCH)
                .build();
        var stopped = new AtomicBoolean();
        Parallel flusher = Parallel.start(1, thread -> {
            while (!stopped.get()) {
                if (!outbox.flush()) {
                    Thread.sleep(100);
                }
            }
        });
        return Session.untilNone(run, "select from txno_outbox", () -> {
            stopped.set(true);
            flusher.join();
            workers.shutdown();
        });
    }

    private TransactionOutbox.TransactionOutboxBuilder builder() {
        return TransactionOutbox.builder()
                .transactionManager(transactions)
                .persistor(Persistor.forDialect(Dialect.POSTGRESQL_9));
    }
}
