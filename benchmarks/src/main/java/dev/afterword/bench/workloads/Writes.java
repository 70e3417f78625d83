package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Inbox;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Transactions;
import dev.afterword.bench.methods.Writers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Other work that an application's own threads do. */
final class Writes {
    private static final int BULK = 1_000;
    private static final int INBOX_WRITERS = Transactions.FEW_WRITERS;

    private Writes() {}

    private interface Bulk {
        void stageAll(Connection tx, int from, int to) throws SQLException;
    }

    static List<Workload> all() {
        return List.of(
                Workload.of("bulk-staging", "One writer, 1,000 messages in each transaction")
                        .trial(AFTERWORD, run -> {
                            var afterword = new Afterword(run);
                            bulk(run, afterword, afterword::stageAll);
                        })
                        .trial("hand-written", run -> bulk(run, new PlainTable(run), PlainTable::stageAll)),
                Workload.of("inbox", "Eight receivers that insert a row for each event")
                        .trial(AFTERWORD, Writes::inbox));
    }

    private static void bulk(Run run, Contender contender, Bulk bulk) throws Exception {
        contender.install();
        var writers = new Writers(run, 1);
        Writers.Transaction batch = writers.jdbc((tx, n) -> bulk.stageAll(tx, n * BULK, (n + 1) * BULK));
        writers.write(1, run.seconds(1.5), batch);
        run.record("staged messages/s", BULK * writers.write(1, run.seconds(2), batch));
        var arrivals = new Arrivals();
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(writers.total() * BULK);
        session.stop();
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
