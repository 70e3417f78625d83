package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.AfterwordSql;
import dev.afterword.bench.contenders.DbScheduler;
import dev.afterword.bench.contenders.Debezium;
import dev.afterword.bench.contenders.Graphile;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.ServerCpu;
import dev.afterword.bench.methods.Transactions;
import java.util.List;

/** Live writers: what staging costs them, and how soon their messages arrive. */
final class Commits {
    private Commits() {}

    static List<Workload> all() {
        return List.of(staging(), stageCpu(), latency(), latencyUnderLoad(), sustained());
    }

    private static Workload staging() {
        return Workload.of("staging", "Business transactions with one staged message, relay running")
                .quickBeside("hand-written", "afterword-no-relay")
                .trial(AFTERWORD, run -> new Transactions(run, new Afterword(run)).besideRelay())
                .trial("hand-written", run -> new Transactions(run, new PlainTable(run)).alone())
                .trial("afterword-no-relay", run -> new Transactions(run, new Afterword(run)).alone())
                .trial("graphile", run -> new Transactions(run, new Graphile(run)).besideRelay())
                .target(atLeast(0.8, Transactions.FEW).times("hand-written"))
                .target(atLeast(0.8, Transactions.MANY).times("hand-written"))
                .target(atLeast(0.9, Transactions.FEW).times("hand-written").of("afterword-no-relay"))
                .target(atLeast(0.9, Transactions.MANY).times("hand-written").of("afterword-no-relay"))
                .target(atLeast(3, Transactions.FEW).times("graphile"))
                .target(atLeast(3, Transactions.MANY).times("graphile"));
    }

    private static Workload latency() {
        return Workload.of("latency", "Commit to handler in another process, 200 messages/s")
                .quickBeside("graphile")
                .trial(AFTERWORD, run -> Latency.measure(run, new Afterword(run)))
                .trial("graphile", run -> Latency.measure(run, new Graphile(run)))
                .trial("debezium", run -> Latency.measure(run, new Debezium(run)))
                .target(atMost(1, Latency.MEDIAN).times("graphile"))
                .target(atMost(2, Latency.P99).times("graphile"))
                .target(atMost(0.5, Latency.P99).times("debezium"));
    }

    private static Workload stageCpu() {
        return Workload.of("stage-cpu", "What SQL's stage adds to a business transaction on the server")
                .quickBeside("hand-written")
                .trial(AFTERWORD, run -> ServerCpu.measure(run, new AfterwordSql(run)))
                .trial("hand-written", run -> ServerCpu.measure(run, new PlainTable(run)))
                .trial("afterword-from-java", run -> ServerCpu.measure(run, new Afterword(run)))
                .target(atMost(2.5, ServerCpu.ADDED).times("hand-written"));
    }

    private static Workload latencyUnderLoad() {
        String calm = Latency.at(200) + Latency.MEDIAN;
        return Workload.of("latency-under-load", "Commit to handler in another process, four writers at random times")
                .quickBeside()
                .trial(AFTERWORD, run -> Latency.underLoad(run, new Afterword(run), List.of(200, 1_000, 2_000)))
                .target(atMost(2, Latency.at(1_000) + Latency.MEDIAN).timesOwn(calm))
                .target(atMost(2, Latency.at(2_000) + Latency.MEDIAN).timesOwn(calm));
    }

    private static Workload sustained() {
        return Workload.of("sustained", "Writers and relay together for 60 s")
                .trial(AFTERWORD, run -> new Transactions(run, new Afterword(run)).sustained())
                .trial("db-scheduler", run -> new Transactions(run, new DbScheduler(run)).sustained())
                .target(atLeast(1.5, Transactions.DELIVERED).times("db-scheduler"));
    }
}
