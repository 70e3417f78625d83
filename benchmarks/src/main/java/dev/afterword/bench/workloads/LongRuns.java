package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atMost;
import static dev.afterword.bench.methods.SteadyLoad.FIRST;
import static dev.afterword.bench.methods.SteadyLoad.LAST;

import dev.afterword.RejectedException;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.WebhookReceiver;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.SteadyLoad;
import java.time.Duration;
import java.util.List;

/** Workloads that show whether anything grows with time. They take ten minutes or more, so they run only when named. */
final class LongRuns {
    private LongRuns() {}

    static List<Workload> all() {
        return List.of(
                workload("steady", "1,000 transactions/s for 30 minutes, kept for 2, with a dead letter each second")
                        .trial(AFTERWORD, LongRuns::steady)
                        .target(atMost(1.1, SteadyLoad.DISK_LAST).timesOwn(SteadyLoad.DISK_MIDDLE)),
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

    /** A shorter run keeps its messages for a shorter time, so that it too is pruned many times over. */
    private static void steady(Run run) throws Exception {
        Shapes.silenceFailures();
        Duration length = run.longRun(Duration.ofMinutes(30));
        Afterword afterword = new Afterword(run)
                .routing((relay, arrivals) -> relay.retention(length.dividedBy(15))
                        .route(Afterword.QUEUE, message -> {
                            arrivals.record(message.payload());
                            if (Payloads.number(message.payload()) % SteadyLoad.TRANSACTIONS_A_SECOND == 0) {
                                throw new RejectedException("Planned rejection");
                            }
                        }));
        SteadyLoad.watchingTheDisk(run, afterword, length);
    }

    private static Workload workload(String name, String title) {
        return Workload.of(name, title)
                .in(Workload.Tier.ON_REQUEST)
                .target(atMost(1, SteadyLoad.BEHIND))
                .target(atMost(1.5, LAST + Latency.MEDIAN).timesOwn(FIRST + Latency.MEDIAN))
                .target(atMost(2, LAST + Latency.P99).timesOwn(FIRST + Latency.P99));
    }
}
