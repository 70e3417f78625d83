package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.methods.Drain.RATE;

import dev.afterword.bench.contenders.AfterwordCapture;
import dev.afterword.bench.contenders.Debezium;
import dev.afterword.bench.contenders.MarkedTable;
import dev.afterword.bench.contenders.OwnTable;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import java.util.List;

/** Tables that the user owns. */
final class Tables {
    private static final int WAITING = 1_000_000;
    private static final int SENT = 10_000_000;
    private static final int CAPTURED = 75_000;

    private Tables() {}

    static List<Workload> all() {
        return List.of(
                Workload.of("own-table", "Drain of your own table, on the usual index with a million rows waiting")
                        .trial(
                                AFTERWORD,
                                run -> Drain.measure(run, OwnTable.afterword(run, run.count(WAITING)), 50_000))
                        .trial("textbook", run -> Drain.measure(run, OwnTable.textbook(run, run.count(WAITING)), 600))
                        .trial(
                                "textbook-best-index",
                                run -> Drain.measure(run, OwnTable.textbookWithItsIndex(run), 5_000))
                        .target(atLeast(10, RATE).times("textbook")),
                Workload.of(
                                "polled-capture",
                                "A table that marks its rows, with a million waiting and ten million sent")
                        .trial(
                                AFTERWORD,
                                run -> Drain.measure(run, MarkedTable.afterword(run, run.count(SENT)), WAITING))
                        .trial("textbook", run -> poll(run, false))
                        .trial("textbook-one-transaction", run -> poll(run, true))
                        .target(atLeast(5, RATE).times("textbook")),
                Workload.of("capture", "Inserts read from the WAL, one transaction and one key each")
                        .quickBeside("debezium")
                        .trial(AFTERWORD, run -> capture(run, AfterwordCapture.intoTheLog(run)))
                        .trial(
                                "afterword-to-handler",
                                run -> capture(run, AfterwordCapture.toAHandler(run, capture -> capture)))
                        .trial(
                                "afterword-to-handler-no-keys",
                                run -> capture(
                                        run, AfterwordCapture.toAHandler(run, capture -> capture.withKeyColumn(null))))
                        .trial("debezium", run -> capture(run, new Debezium(run)))
                        .target(atLeast(1, RATE).times("debezium")));
    }

    private static void poll(Run run, boolean oneTransaction) throws Exception {
        Drain.measure(run, MarkedTable.textbook(run, run.count(SENT), run.count(WAITING), oneTransaction), 20_000);
    }

    private static void capture(Run run, Contender contender) throws Exception {
        Drain.measureSlowToWarm(run, contender, CAPTURED);
    }
}
