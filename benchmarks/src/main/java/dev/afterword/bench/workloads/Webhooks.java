package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.AfterwordEndpoints;
import dev.afterword.bench.contenders.WebhookReceiver;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import dev.afterword.bench.methods.Idle;
import dev.afterword.bench.methods.Latency;
import java.util.List;
import java.util.Map;

/** A backlog sent over HTTP. The receiver is in the sender's JVM. */
final class Webhooks {
    private static final int BACKLOG = 45_000;
    private static final String PUBLISHED = "transactions/s";

    private Webhooks() {}

    static List<Workload> all() {
        return List.of(
                Workload.of("webhook", "Signed webhooks")
                        .trial(AFTERWORD, run -> drain(run, new WebhookReceiver().afterword(run)))
                        .trial("bare-client", run -> drain(run, new WebhookReceiver().bareClient()))
                        .target(atLeast(0.7, Drain.RATE).times("bare-client")),
                Workload.of("endpoints", "A backlog for 10,000 customers' endpoints")
                        .trial(AFTERWORD, run -> drain(run, new AfterwordEndpoints(run)))
                        .trial("one-route", run -> drain(run, new WebhookReceiver().afterword(run)))
                        .target(atLeast(0.5, Drain.RATE).times("one-route")),
                Workload.of("endpoints-latency", "Commit to a healthy endpoint, while a tenth of 10,000 fail")
                        .trial(AFTERWORD, run -> Latency.measure(run, AfterwordEndpoints.withFailures(run)))
                        .trial("none-failing", run -> Latency.measure(run, new AfterwordEndpoints(run)))
                        .target(atMost(2, Latency.MEDIAN).times("none-failing"))
                        .target(atMost(2, Latency.P99).times("none-failing")),
                Workload.of("endpoints-idle", "An idle relay with 10,000 endpoints")
                        .withHeap("256m")
                        .trial(AFTERWORD, run -> Idle.measure(run, new AfterwordEndpoints(run), run.count(10_000)))
                        .target(atMost(2, Idle.CPU)),
                Workload.of("endpoints-publish", "One writer publishes, beside 10,000 endpoints")
                        .trial(AFTERWORD, run -> publish(run, new AfterwordEndpoints(run)))
                        .trial("one-endpoint", run -> publish(run, AfterwordEndpoints.single(run)))
                        .target(atLeast(0.9, PUBLISHED).times("one-endpoint")));
    }

    private static void publish(Run run, Afterword contender) throws Exception {
        contender.install();
        int count = run.count(5_000);
        run.recordMedians(() -> {
            long start = System.nanoTime();
            for (int number = 0; number < count; number++) {
                int only = number;
                contender.outbox().inTransaction(tx -> contender.stageAll(tx, only, only + 1));
            }
            return Map.of(PUBLISHED, count / Samples.secondsSince(start));
        });
    }

    private static void drain(Run run, Contender contender) throws Exception {
        Drain.measureSlowToWarm(run, contender, BACKLOG);
    }
}
