package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.methods.Drain.RATE;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.DbScheduler;
import dev.afterword.bench.contenders.Debezium;
import dev.afterword.bench.contenders.Graphile;
import dev.afterword.bench.contenders.Gruelbox;
import dev.afterword.bench.contenders.Namastack;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import java.util.List;

/** Backlogs drained to an empty handler. Each contender's backlog is what it drains in a second or a few. */
final class Drains {
    private Drains() {}

    static List<Workload> all() {
        return List.of(
                plain(),
                keyed("keys-1000", "Drain in order, 1,000 keys", 1_000, 25).quickBeside("namastack"),
                keyed("keys-100000", "Drain in order, 100,000 keys", 100_000, 10),
                keyed("hot-key", "Drain in order, one key", 1, 2));
    }

    private static Workload plain() {
        return Workload.of("drain", "Drain to an empty handler")
                .quickBeside("bare-read")
                .trial(AFTERWORD, run -> Drain.measure(run, new Afterword(run), 400_000))
                .trial("debezium", run -> Drain.measureSlowToWarm(run, new Debezium(run), 100_000))
                .trial("graphile", run -> Drain.measure(run, new Graphile(run), 75_000))
                .trial("db-scheduler", run -> Drain.measure(run, new DbScheduler(run), 40_000))
                .trial("gruelbox", run -> Drain.measure(run, new Gruelbox(run), 20_000))
                .trial("namastack", run -> Drain.measure(run, new Namastack(run, Integer.MAX_VALUE), 20_000))
                .trial("bare-read", run -> Drain.measure(run, new PlainTable(run), 400_000))
                .target(atLeast(5, RATE).times("graphile"))
                .target(atLeast(15, RATE).times("db-scheduler"))
                .target(atLeast(2, RATE).times("debezium"))
                .target(atLeast(0.5, RATE).times("bare-read"));
    }

    /** Its backlog is small, which suits it, so at 100,000 keys no two of its messages share a key. */
    private static void drainNamastack(Run run, int keys) throws Exception {
        new Drain(run, new Namastack(run, keys), Arrivals.inOrder(keys)).measure(20_000);
    }

    private static Workload keyed(String name, String title, int keys, double factor) {
        return Workload.of(name, title)
                .trial(AFTERWORD, run -> {
                    Afterword afterword = new Afterword(run).withKeys(keys);
                    new Drain(run, afterword, Arrivals.inOrder(keys)).measure(keys == 1 ? 50_000 : 200_000);
                })
                .trial("namastack", run -> drainNamastack(run, keys))
                .target(atLeast(factor, RATE).times("namastack"));
    }
}
