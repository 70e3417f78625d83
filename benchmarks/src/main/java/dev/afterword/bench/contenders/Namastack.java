package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import io.namastack.outbox.Outbox;
import io.namastack.outbox.OutboxProcessingScheduler;
import io.namastack.outbox.handler.OutboxRecordMetadata;
import io.namastack.outbox.handler.OutboxTypedHandler;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Namastack Outbox with the best profile of its tuning guide: 30 at once, on virtual threads where Java has them,
 * batches of 800 and a 25 ms poll. It keeps the order of each key. A finished record is deleted.
 */
public final class Namastack implements Contender {
    private final Run run;
    private final int keys;
    private final Receiver receiver = new Receiver();
    private final ApplicationContext context;

    /** It finds its handlers among the beans, by their payload type. */
    public static final class Receiver implements OutboxTypedHandler<String> {
        private volatile Arrivals arrivals = new Arrivals();

        @Override
        public void handle(String payload, OutboxRecordMetadata metadata) {
            arrivals.record(Payloads.number(payload));
        }
    }

    /** A message's key is its number modulo this many keys. */
    public Namastack(Run run, int keys) {
        this.run = run;
        this.keys = keys;
        context = Boot.start(
                run.pool(),
                List.of(receiver),
                "spring.autoconfigure.exclude=dev.afterword.spring.AfterwordAutoConfiguration",
                "spring.threads.virtual.enabled=true",
                "namastack.outbox.processing.executor-concurrency-limit=30",
                "namastack.outbox.processing.executor-core-pool-size=30",
                "namastack.outbox.processing.executor-max-pool-size=30",
                "namastack.outbox.processing.delete-completed-records=true",
                "namastack.outbox.polling.batch-size=800",
                "namastack.outbox.polling.fixed.interval=25ms");
    }

    /** Starting the application has made the tables, and started delivery too. */
    @Override
    public void install() {
        scheduler().stop();
    }

    @Override
    public void preload(int from, int to) {
        Outbox outbox = context.getBean(Outbox.class);
        context.getBean(TransactionTemplate.class).executeWithoutResult(tx -> {
            // It looks for each record before inserting it, and a plan made for the empty table would scan.
            context.getBean(JdbcTemplate.class).execute("set local enable_seqscan = off");
            IntStream.range(from, to).forEach(number -> outbox.schedule(Payloads.text(number), "key-" + number % keys));
        });
    }

    @Override
    public Session consume(Arrivals arrivals) {
        receiver.arrivals = arrivals;
        scheduler().start();
        return Session.untilNone(
                run, "select from outbox_record", () -> scheduler().stop());
    }

    private OutboxProcessingScheduler scheduler() {
        return context.getBean(OutboxProcessingScheduler.class);
    }
}
