package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;

import dev.afterword.OutboxQueue;
import dev.afterword.Subscription;
import dev.afterword.Topic;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.contenders.PlainTable;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.WholeLife;
import java.util.List;
import java.util.stream.IntStream;

/** A message from staging until it is pruned. A drain alone is only a small part of that. */
final class WholeLives {
    private static final String FLOOR = "hand-written";
    private static final String FIVE = "afterword-five-subscribers";
    private static final int SUBSCRIBERS = 5;

    private WholeLives() {}

    static List<Workload> all() {
        return List.of(Workload.of("whole-life", "Stage, deliver and prune, 1,000 messages in each transaction")
                .quickBeside(FLOOR, FIVE)
                .trial(AFTERWORD, run -> WholeLife.measure(run, new Afterword(run), 1))
                .trial(FLOOR, run -> WholeLife.measure(run, new PlainTable(run), 1))
                .trial(FIVE, WholeLives::fiveSubscribers)
                .target(atLeast(0.8, WholeLife.RATE).times(FLOOR))
                .target(atMost(1.25, WholeLife.WAL).times(FLOOR))
                .target(atLeast(0.75, WholeLife.RATE).times(AFTERWORD).of(FIVE))
                .target(atMost(1.05, WholeLife.WAL).times(AFTERWORD).of(FIVE)));
    }

    /** Its figures count published messages, each of which is delivered five times. */
    private static void fiveSubscribers(Run run) throws Exception {
        Topic<byte[]> topic = Topic.raw("event");
        List<OutboxQueue<byte[]>> queues = IntStream.range(0, SUBSCRIBERS)
                .mapToObj(n -> OutboxQueue.raw("subscriber-" + n))
                .toList();
        Afterword afterword = new Afterword(run)
                .drafting(number -> topic.message(Payloads.bytes(number)))
                .routing((relay, arrivals) -> IntStream.range(0, SUBSCRIBERS)
                        .forEach(n -> relay.route(
                                queues.get(n),
                                message -> arrivals.record(Payloads.number(message.payload()) * SUBSCRIBERS + n))));
        afterword.install();
        queues.forEach(queue -> afterword.outbox().subscribe(Subscription.of(queue, topic)));
        WholeLife.measure(run, afterword, SUBSCRIBERS);
    }
}
