package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.methods.Drain.RATE;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import java.util.List;

/** Backlogs drained to an empty handler. Each contender's backlog is what it drains in a second or a few. */
final class Drains {
    private Drains() {}

    static List<Workload> all() {
        return List.of(
                plain(),
                keyed("keys-1000", "Drain in order, 1,000 keys", 1_000, 10).in(Workload.Tier.QUICK),
                keyed("keys-100000", "Drain in order, 100,000 keys", 100_000, 10),
                keyed("hot-key", "Drain in order, one key", 1, 2));
    }

    private static Workload plain() {
        return Workload.of("drain", "Drain to an empty handler")
                .in(Workload.Tier.QUICK)
                .trial(AFTERWORD, run -> Drain.measure(run, new Afterword(run), 400_000))
                .trial("bare-read", run -> Drain.measure(run, new PlainTable(run), 400_000))
                .target(atLeast(5, RATE).times("graphile"))
                .target(atLeast(15, RATE).times("db-scheduler"))
                .target(atLeast(2, RATE).times("debezium"))
                .target(atLeast(0.5, RATE).times("bare-read"));
    }

    private static Workload keyed(String name, String title, int keys, double factor) {
        return Workload.of(name, title)
                .trial(AFTERWORD, run -> {
                    Afterword afterword = new Afterword(run)
                            .drafting(number -> Afterword.QUEUE
                                    .message(Payloads.bytes(number))
                                    .withKey("key-" + number % keys));
                    new Drain(run, afterword, Arrivals.inOrder(keys)).measure(keys == 1 ? 50_000 : 200_000);
                })
                .target(atLeast(factor, RATE).times("namastack"));
    }
}
