package dev.afterword.bench.workloads;

import dev.afterword.bench.harness.Workload;
import java.util.List;
import java.util.stream.Stream;

/** Every workload, in the order of a run. */
public final class Workloads {
    private Workloads() {}

    public static List<Workload> all() {
        return Stream.of(
                        WholeLives.all(),
                        Drains.all(),
                        Commits.all(),
                        Webhooks.all(),
                        Brokers.all(),
                        Tables.all(),
                        Writes.all(),
                        Timers.all(),
                        Starter.all(),
                        CommandLine.all(),
                        BullMqs.all(),
                        Costs.all(),
                        Backlogs.all(),
                        Shapes.all(),
                        LongRuns.all())
                .flatMap(List::stream)
                .toList();
    }
}
