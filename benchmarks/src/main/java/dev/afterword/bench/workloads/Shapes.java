package dev.afterword.bench.workloads;

import static dev.afterword.bench.contenders.Afterword.QUEUE;
import static dev.afterword.bench.harness.Target.AFTERWORD;

import dev.afterword.Handler;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.RejectedException;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.SteadyLoad;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Traffic of awkward shapes. These have no peers: compare them with the plain drain. */
final class Shapes {
    private static final int BACKLOG = 100_000;
    private static final int MILLION = 1_000_000;
    private static final int RELAYS = 4;
    private static final int HANDLERS = 32;
    private static final Duration SLOW = Duration.ofMillis(100);
    private static final byte[] SET_ASIDE = Payloads.bytes(999_999_999);

    private Shapes() {}

    static List<Workload> all() {
        return List.of(
                shape("queues", "Drain of 1,000 queues", run -> Drain.measure(run, withQueues(run, 1_000), BACKLOG)),
                shape("priorities", "Drain with 1,000 priorities", Shapes::priorities),
                shape("failures", "Drain where a tenth fail once, and are retried after 10 ms", Shapes::failures),
                shape("slow-handlers", "100 ms handlers on four relays", Shapes::slowHandlers),
                shape("slow-keys", "1,000 messages/s with 1,000 keys to 50 ms handlers", Shapes::slowKeys),
                shape("delayed", "Beside a million delayed messages, each with its own time", Shapes::delayed),
                shape("dead-letters", "Beside a million dead letters", Shapes::deadLetters));
    }

    /** A route for each queue, and messages dealt out among them. */
    static Afterword withQueues(Run run, int count) {
        List<OutboxQueue<byte[]>> queues = IntStream.range(0, count)
                .mapToObj(queue -> OutboxQueue.raw("bench." + queue))
                .toList();
        return new Afterword(run)
                .drafting(number -> queues.get(number % count).message(Payloads.bytes(number)))
                .routing((relay, arrivals) ->
                        queues.forEach(queue -> relay.route(queue, Afterword.recording(arrivals))));
    }

    private static Workload shape(String name, String title, Workload.Trial trial) {
        return Workload.of(name, title).trial(AFTERWORD, trial);
    }

    private static void priorities(Run run) throws Exception {
        Afterword afterword =
                new Afterword(run).drafting(number -> Afterword.plain(number).withPriority(number % 1_000));
        Drain.measure(run, afterword, BACKLOG);
    }

    private static void failures(Run run) throws Exception {
        silenceFailures();
        var soon = RouteOptions.DEFAULT.withRetry(new RetryPolicy(3, Duration.ofMillis(10), Duration.ofMillis(10)));
        Afterword afterword = new Afterword(run).routing((relay, arrivals) -> {
            Handler<byte[]> flaky = message -> {
                if (message.attempt() == 1 && Payloads.number(message.payload()) % 10 == 0) {
                    throw new IOException("Planned failure");
                }
                arrivals.record(message.payload());
            };
            relay.route(Route.to(QUEUE, flaky).with(soon));
        });
        Drain.measure(run, afterword, BACKLOG);
    }

    private static void slowKeys(Run run) throws Exception {
        Afterword afterword = new Afterword(run).withKeys(1_000).routing((relay, arrivals) -> {
            Handler<byte[]> slow = message -> {
                arrivals.record(message.payload());
                Thread.sleep(SLOW.toMillis() / 2);
            };
            relay.route(Route.to(QUEUE, slow).with(RouteOptions.DEFAULT.withConcurrency(200)));
        });
        SteadyLoad.measure(run, afterword);
    }

    private static void slowHandlers(Run run) throws Exception {
        var arrivals = new Arrivals();
        var writer = new Afterword(run);
        writer.install();
        var handled = new ArrayList<AtomicInteger>();
        var sessions = new ArrayList<Contender.Session>();
        for (int i = 0; i < RELAYS; i++) {
            var own = new AtomicInteger();
            handled.add(own);
            sessions.add(new Afterword(Outbox.on(run.newPool(10)))
                    .routing((relay, all) -> relay.route(QUEUE, message -> {
                        Thread.sleep(SLOW.toMillis());
                        own.incrementAndGet();
                        all.record(message.payload());
                    }))
                    .consume(arrivals));
        }
        int warmUp = run.count(500);
        writer.preload(0, warmUp);
        arrivals.await(warmUp);
        handled.forEach(own -> own.set(0));
        int count = run.count(4_000);
        writer.preload(warmUp, warmUp + count);
        long start = System.nanoTime();
        arrivals.await(warmUp + count);
        double rate = count / Samples.secondsSince(start);
        run.record(Drain.RATE, rate);
        run.record("% of the time that handlers were busy", rate * SLOW.toMillis() / 10 / (RELAYS * HANDLERS));
        int busiest = handled.stream().mapToInt(AtomicInteger::get).max().orElseThrow();
        run.record("% on the busiest relay", 100.0 * busiest / count);
        for (Contender.Session session : sessions) {
            session.stop();
        }
    }

    private static void delayed(Run run) throws Exception {
        int count = run.count(MILLION);
        var live = new Afterword(run);
        var drain = new Drain(run, live, new Arrivals());
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
        // Scattered over a month, in no order, and no two alike.
        new Afterword(run)
                .drafting(n -> QUEUE.message(SET_ASIDE).withDeliverAt(tomorrow.plusMillis(n * 7_919L % count * 2_591)))
                .preload(0, count);
        run.record("seconds until a message staged after them is sent", 1 / drain.round(1));
        drain.measure(BACKLOG);
        lateness(run);
        Admin admin = live.outbox().admin();
        run.record("status ms", Samples.millisOf(admin::status));
        Run.expect(
                "messages delayed",
                count,
                admin.status().queue(QUEUE.name()).orElseThrow().delayed());
    }

    /** More messages come due, one each millisecond. */
    private static void lateness(Run run) throws Exception {
        int count = run.count(2_000);
        var arrivals = Arrivals.timed(count);
        Duration lead = Duration.ofSeconds(1);
        Instant first = Instant.now().plus(lead);
        long firstNanos = System.nanoTime() + lead.toNanos();
        Afterword afterword =
                new Afterword(run).drafting(n -> Afterword.plain(n).withDeliverAt(first.plusMillis(n)));
        afterword.preload(0, count);
        Contender.Session session = afterword.consume(arrivals);
        arrivals.await(count);
        session.stop();
        Latency.record(run, "late by, ", arrivals.millisAfter(0, count, n -> firstNanos + n * 1_000_000L));
    }

    private static void deadLetters(Run run) throws Exception {
        silenceFailures();
        int count = run.count(MILLION);
        Afterword rejecting = new Afterword(run)
                .routing((relay, arrivals) -> relay.route(QUEUE, message -> {
                    arrivals.record(message.payload());
                    throw new RejectedException("Planned rejection");
                }));
        run.record("new dead letters/s", new Drain(run, rejecting, new Arrivals()).round(count));
        Drain.measure(run, new Afterword(run), BACKLOG);
        Admin admin = rejecting.outbox().admin();
        run.record("status ms", Samples.millisOf(admin::status));
        run.record(
                "first page of dead letters, ms",
                Samples.millisOf(() -> admin.dead(Selection.deadLetters(), null, 50)));
        Run.expect("dead letters", count, admin.status().dead());
    }

    /** The relay logs each failure. This must come before its loggers are made. */
    static void silenceFailures() {
        System.setProperty("org.slf4j.simpleLogger.log.dev.afterword.Relay", "off");
    }
}
