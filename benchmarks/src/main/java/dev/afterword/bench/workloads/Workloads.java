package dev.afterword.bench.workloads;

import dev.afterword.bench.harness.Workload;
import java.util.List;
import java.util.stream.Stream;

/** Every workload, in the order of a run. */
public final class Workloads {
    private Workloads() {}

    public static List<Workload> all() {
        return Stream.of(
                        Drains.all(),
                        Commits.all(),
                        Webhooks.all(),
                        Brokers.all(),
                        Tables.all(),
                        Writes.all(),
                        Starter.all(),
                        BullMqs.all(),
                        Costs.all(),
                        Backlogs.all(),
                        Shapes.all(),
                        OldSnapshots.all())
                .flatMap(List::stream)
                .toList();
    }
}
