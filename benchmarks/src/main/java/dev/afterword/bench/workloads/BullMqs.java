package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.methods.Drain.RATE;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bullmq.BullMq;
import dev.afterword.bullmq.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** BullMQ from Java beside BullMQ from Node, with the same jobs and options, on a Redis that saves nothing. */
final class BullMqs {
    private static final String NODE = "node-bullmq";
    private static final String QUEUE = Afterword.QUEUE.name();
    private static final int CONCURRENCY = 50;
    private static final int ADDED = 100_000;
    private static final int WORKED = 50_000;
    private static final int ROUNDS = 3;

    private BullMqs() {}

    static List<Workload> all() {
        return List.of(
                Workload.of("bullmq-add", "PostgreSQL to BullMQ, beside Node's addBulk alone")
                        .trial(AFTERWORD, run -> measure(run, ADDED, "wait", redis -> relay(run, redis)))
                        .trial(NODE, run -> measure(run, ADDED, "wait", redis -> node(redis, "add")))
                        .target(atLeast(2, RATE).times(NODE)),
                Workload.of("bullmq-work", "BullMQ worker with an empty handler, 50 at once")
                        .trial(
                                AFTERWORD,
                                run -> measure(run, WORKED, "completed", redis -> loaded(run, redis, workers(redis))))
                        .trial(
                                NODE,
                                run -> measure(
                                        run, WORKED, "completed", redis -> loaded(run, redis, node(redis, "work"))))
                        .target(atLeast(1.3, RATE).times(NODE)));
    }

    /** Records the median of some rounds after a warm-up, and checks that each left every job in this state. */
    private static void measure(Run run, int fullCount, String state, Setup setup) throws Exception {
        int count = run.count(fullCount);
        try (var redis = new RedisServer()) {
            Round round = setup.on(redis);
            var rates = new ArrayList<Double>();
            for (int i = 0; i <= ROUNDS; i++) {
                redis.ask("flushall");
                rates.add(count / round.seconds(count));
                String found = redis.ask(state.equals("wait") ? "llen" : "zcard", "bull:" + QUEUE + ":" + state);
                if (Integer.parseInt(found) != count) {
                    throw new IllegalStateException(found + " of " + count + " jobs are in " + state);
                }
            }
            run.record(RATE, Samples.of(rates.subList(1, rates.size())).median());
            run.record("backlog", count);
        }
    }

    private static Round relay(Run run, RedisServer redis) {
        var afterword = new Afterword(run);
        afterword.install();
        BullMq bull = BullMq.at(redis.url());
        return count -> {
            afterword.preload(0, count);
            run.tidy();
            long start = System.nanoTime();
            afterword.outbox().relay().route(Afterword.QUEUE, bull).drain();
            return Samples.secondsSince(start);
        };
    }

    private static Round workers(RedisServer redis) {
        return count -> {
            var left = new CountDownLatch(count);
            long start = System.nanoTime();
            // The payload is parsed, as Node does, and closing returns once every result is recorded.
            Workers workers = BullMq.at(redis.url())
                    .workers()
                    .concurrency(CONCURRENCY)
                    .handle(Map.of(QUEUE, job -> {
                        left.countDown();
                        return null;
                    }))
                    .start();
            try (workers) {
                left.await();
            }
            return Samples.secondsSince(start);
        };
    }

    private static Round loaded(Run run, RedisServer redis, Round work) {
        Round load = relay(run, redis);
        return count -> {
            load.seconds(count);
            return work.seconds(count);
        };
    }

    private static Round node(RedisServer redis, String command) throws IOException {
        Child node = Child.node("bullmq.js", "" + redis.port(), QUEUE, "" + CONCURRENCY, Payloads.text(0));
        return count -> {
            node.send(command + " " + count);
            return Double.parseDouble(node.receive());
        };
    }

    private interface Setup {
        Round on(RedisServer redis) throws Exception;
    }

    private interface Round {
        double seconds(int count) throws Exception;
    }
}
