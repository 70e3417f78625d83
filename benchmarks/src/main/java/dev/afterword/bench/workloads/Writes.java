package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Draft;
import dev.afterword.Inbox;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.AfterwordSql;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Transactions;
import dev.afterword.bench.methods.Writers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Other work that an application's own threads do. */
final class Writes {
    private static final String STAGED = "staged messages/s";
    private static final int BULK = 1_000;
    private static final int INBOX_WRITERS = Transactions.FEW_WRITERS;

    private Writes() {}

    static List<Workload> all() {
        return List.of(
                Workload.of("bulk-staging", "One writer, 1,000 messages in each transaction")
                        .quickBeside("hand-written")
                        .trial(AFTERWORD, run -> bulk(run, new Afterword(run)))
                        .trial("hand-written", run -> bulk(run, new PlainTable(run)))
                        .target(atLeast(0.9, STAGED).times("hand-written")),
                paths(),
                Workload.of("inbox", "Eight receivers that insert a row for each event")
                        .trial(AFTERWORD, Writes::inbox));
    }

    /** The options and the ways of staging that users choose among. Compare each with plain messages from Java. */
    private static Workload paths() {
        return Workload.of("paths", "Staging and delivering with each option, and from SQL")
                .trial(AFTERWORD, run -> path(run, new Afterword(run)))
                .trial("keys", run -> path(run, new Afterword(run).withKeys(1_000)))
                .trial("dedupe-keys", drafting(n -> Afterword.plain(n).withDedupeKey(eventId(n))))
                .trial(
                        "headers",
                        drafting(n ->
                                Afterword.plain(n).withHeader("type", "paid").withHeader("request", "r-" + n)))
                .trial("delays", drafting(n -> Afterword.plain(n).withDelay(Duration.ofMillis(1 + n % 100))))
                .trial("sql", run -> path(run, new AfterwordSql(run)));
    }

    private static Workload.Trial drafting(IntFunction<Draft> drafts) {
        return run -> path(run, new Afterword(run).drafting(drafts));
    }

    private static void path(Run run, Afterword afterword) throws Exception {
        afterword.install();
        var writers = new Writers(run, 1);
        var arrivals = new Arrivals();
        var total = new AtomicInteger();
        Writers.Transaction one = writers.jdbc((tx, n) -> afterword.stage(tx, total.getAndIncrement()));
        Writers.Transaction many = writers.jdbc((tx, n) -> afterword.stageAll(tx, total.get(), total.addAndGet(BULK)));
        writers.write(1, run.seconds(4), one);
        writers.write(1, run.seconds(1), many);
        deliver(afterword, arrivals, total.get());
        run.recordMedians(() -> Map.of(
                "1 in a transaction, " + STAGED,
                writers.write(1, run.seconds(1.5), one),
                "1,000 in a transaction, " + STAGED,
                BULK * writers.write(1, run.seconds(1.5), many),
                "delivered messages/s",
                deliver(afterword, arrivals, total.get())));
        int calls = run.count(1_000);
        long start = System.nanoTime();
        afterword.outbox().inTransaction(tx -> {
            for (int call = 0; call < calls; call++) {
                afterword.stageAll(tx, total.get(), total.addAndGet(BULK));
            }
        });
        run.record("a million in a transaction, " + STAGED, calls * BULK / Samples.secondsSince(start));
        run.record("a million in a transaction, delivered messages/s", deliver(afterword, arrivals, total.get()));
    }

    private static void bulk(Run run, Contender.Bulk contender) throws Exception {
        contender.install();
        var writers = new Writers(run, 1);
        Writers.Transaction batch = writers.jdbc((tx, n) -> contender.stageAll(tx, n * BULK, (n + 1) * BULK));
        writers.write(1, run.seconds(2), batch);
        run.recordMedians(() -> {
            run.execute("checkpoint");
            return Map.of(STAGED, BULK * writers.write(1, run.seconds(1.5), batch));
        });
        deliver(contender, new Arrivals(), writers.total() * BULK);
    }

    /** Delivers what is waiting, up to this number. Returns the messages a second. */
    private static double deliver(Contender contender, Arrivals arrivals, int total) throws Exception {
        int waiting = total - arrivals.count();
        long start = System.nanoTime();
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(total);
        session.stop();
        return waiting / Samples.secondsSince(start);
    }

    private static void inbox(Run run) throws Exception {
        var writers = new Writers(run, INBOX_WRITERS);
        Inbox inbox = Inbox.on(writers.pool());
        inbox.migrate();
        Writers.Transaction event =
                number -> inbox.once("bench", eventId(number), tx -> Writers.insertOrder(tx, number));
        writers.write(INBOX_WRITERS, run.seconds(10), event);
        run.record("new events/s", writers.write(INBOX_WRITERS, run.seconds(4), event));
        int events = writers.total();
        run.record("repeats/s", writers.write(INBOX_WRITERS, run.seconds(4), number -> event.commit(number % events)));
        Run.expect("effects", events, (long) run.number("select count(*) from orders"));
        Writers.Transaction effectAlone = writers.jdbc((tx, number) -> {});
        run.record("events/s with no inbox", writers.write(INBOX_WRITERS, run.seconds(4), effectAlone));
    }

    /** In no order, which is the harder case for an index. */
    private static String eventId(int number) {
        return UUID.nameUUIDFromBytes(Integer.toString(number).getBytes(UTF_8)).toString();
    }
}
