package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.DbScheduler;
import dev.afterword.bench.contenders.Debezium;
import dev.afterword.bench.contenders.Graphile;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.Transactions;
import java.util.List;

/** Live writers: what staging costs them, and how soon their messages arrive. */
final class Commits {
    private Commits() {}

    static List<Workload> all() {
        return List.of(staging(), latency(), sustained());
    }

    private static Workload staging() {
        return Workload.of("staging", "Business transactions with one staged message, relay running")
                .in(Workload.Tier.QUICK)
                .trial(AFTERWORD, run -> new Transactions(run, new Afterword(run)).besideRelay())
                .trial("hand-written", run -> new Transactions(run, new PlainTable(run)).alone())
                .trial("afterword-no-relay", run -> new Transactions(run, new Afterword(run)).alone())
                .trial("graphile", run -> new Transactions(run, new Graphile(run)).besideRelay())
                .target(atLeast(0.9, Transactions.FEW).times("hand-written"))
                .target(atLeast(0.9, Transactions.MANY).times("hand-written"))
                .target(atLeast(3, Transactions.FEW).times("graphile"))
                .target(atLeast(3, Transactions.MANY).times("graphile"));
    }

    private static Workload latency() {
        return Workload.of("latency", "Commit to handler in another process, 200 messages/s")
                .in(Workload.Tier.QUICK)
                .trial(AFTERWORD, run -> Latency.measure(run, new Afterword(run)))
                .trial("graphile", run -> Latency.measure(run, new Graphile(run)))
                .trial("debezium", run -> Latency.measure(run, new Debezium(run)))
                .target(atMost(1.5, Latency.MEDIAN).times("graphile"))
                .target(atMost(0.5, Latency.P99).times("debezium"));
    }

    private static Workload sustained() {
        return Workload.of("sustained", "Writers and relay together for 60 s")
                .trial(AFTERWORD, run -> new Transactions(run, new Afterword(run)).sustained())
                .trial("db-scheduler", run -> new Transactions(run, new DbScheduler(run)).sustained())
                .target(atLeast(1.5, Transactions.DELIVERED).times("db-scheduler"));
    }
}
