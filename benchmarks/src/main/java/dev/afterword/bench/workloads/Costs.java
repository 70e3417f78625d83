package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.OwnTable;
import dev.afterword.bench.contenders.WebhookReceiver;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Idle;
import dev.afterword.bench.methods.Wal;
import java.util.List;

/** What a relay costs the database and the machine. */
final class Costs {
    private static final int IDLE_QUEUES = 100;

    private Costs() {}

    static List<Workload> all() {
        return List.of(
                Workload.of("wal", "The relay's WAL while draining a backlog")
                        .trial(AFTERWORD, run -> Wal.measureDrain(run, new Afterword(run), 100_000))
                        .trial("textbook", run -> Wal.measureDrain(run, OwnTable.textbookWithItsIndex(run), 5_000))
                        .target(atMost(50, Wal.RELAY)),
                Workload.of("wal-webhook", "The relay's WAL while draining a backlog to a webhook")
                        .trial(AFTERWORD, run -> Wal.measureDrain(run, new WebhookReceiver().afterword(run), 40_000))
                        .target(atMost(50, Wal.RELAY)),
                Workload.of("idle", "An idle relay with 100 queues")
                        .withHeap("256m")
                        .trial(AFTERWORD, run -> Idle.measure(run, Shapes.withQueues(run, IDLE_QUEUES), IDLE_QUEUES))
                        .target(atMost(1, Idle.CPU))
                        .target(atMost(500, Idle.WAL)));
    }
}
