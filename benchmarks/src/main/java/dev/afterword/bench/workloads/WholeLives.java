package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.WholeLife;
import java.util.List;

/** A message from staging until it is pruned. A drain alone is only a small part of that. */
final class WholeLives {
    private static final String FLOOR = "hand-written";

    private WholeLives() {}

    static List<Workload> all() {
        return List.of(Workload.of("whole-life", "Stage, deliver and prune, 1,000 messages in each transaction")
                .quickBeside(FLOOR)
                .trial(AFTERWORD, run -> WholeLife.measure(run, new Afterword(run), 1))
                .trial(FLOOR, run -> WholeLife.measure(run, new PlainTable(run), 1))
                .target(atLeast(0.8, WholeLife.RATE).times(FLOOR))
                .target(atMost(1.25, WholeLife.WAL).times(FLOOR)));
    }
}
