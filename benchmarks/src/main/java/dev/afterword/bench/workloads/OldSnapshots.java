package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atMost;
import static dev.afterword.bench.methods.SteadyLoad.FIRST;
import static dev.afterword.bench.methods.SteadyLoad.LAST;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.WebhookReceiver;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.SteadyLoad;
import java.util.List;

/** Ten minutes each, so they run only when named. */
final class OldSnapshots {
    private OldSnapshots() {}

    static List<Workload> all() {
        return List.of(
                workload("snapshot", "10,000 messages/s under an old snapshot")
                        .trial(AFTERWORD, run -> SteadyLoad.underAnOldSnapshot(run, new Afterword(run), 10_000)),
                workload("snapshot-keys", "10,000 messages/s with 1,000 keys under an old snapshot")
                        .trial(
                                AFTERWORD,
                                run -> SteadyLoad.underAnOldSnapshot(run, new Afterword(run).withKeys(1_000), 10_000)),
                workload("snapshot-webhook", "1,000 webhooks/s under an old snapshot")
                        .trial(
                                AFTERWORD,
                                run -> SteadyLoad.underAnOldSnapshot(
                                        run, new WebhookReceiver().afterword(run), 1_000)));
    }

    private static Workload workload(String name, String title) {
        return Workload.of(name, title)
                .in(Workload.Tier.ON_REQUEST)
                .target(atMost(1, SteadyLoad.BEHIND))
                .target(atMost(1.5, LAST + Latency.MEDIAN).timesOwn(FIRST + Latency.MEDIAN))
                .target(atMost(2, LAST + Latency.P99).timesOwn(FIRST + Latency.P99));
    }
}
