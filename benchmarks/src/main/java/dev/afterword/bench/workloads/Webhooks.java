package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;

import dev.afterword.bench.contenders.WebhookReceiver;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import java.util.List;

/** A backlog sent over HTTP. The receiver is in the sender's JVM. */
final class Webhooks {
    private static final int BACKLOG = 45_000;

    private Webhooks() {}

    static List<Workload> all() {
        return List.of(Workload.of("webhook", "Signed webhooks")
                .trial(AFTERWORD, run -> drain(run, new WebhookReceiver().afterword(run)))
                .trial("bare-client", run -> drain(run, new WebhookReceiver().bareClient()))
                .target(atLeast(0.7, Drain.RATE).times("bare-client")));
    }

    private static void drain(Run run, Contender contender) throws Exception {
        Drain.measureSlowToWarm(run, contender, BACKLOG);
    }
}
