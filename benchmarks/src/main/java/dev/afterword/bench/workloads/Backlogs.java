package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.harness.Target.atMost;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import dev.afterword.bench.methods.Wal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Far more than fits in the relay's heap. */
final class Backlogs {
    private static final String HEAP = "heap limit, MB";
    private static final String AT_ONE = "messages/s, 1 million waiting";
    private static final String AT_TEN = "messages/s, 10 million waiting";
    private static final String STATUS_SENT = "status ms, 10 million sent";
    private static final String SHOW = "show ms";
    private static final int INSTANT_MILLIS = 100;
    private static final int MEBIBYTE = 1 << 20;

    private Backlogs() {}

    static List<Workload> all() {
        return List.of(
                inSmallHeap("ten-million", "10 million messages: drain, status, show, replay and prune")
                        .trial(AFTERWORD, Backlogs::tenMillion)
                        .target(atLeast(0.8, AT_TEN).timesOwn(AT_ONE))
                        .target(atMost(INSTANT_MILLIS, statusWaiting(10)))
                        .target(atMost(INSTANT_MILLIS, STATUS_SENT))
                        .target(atMost(INSTANT_MILLIS, SHOW)),
                inSmallHeap("large-payloads", "Drain of 1 MiB payloads").trial(AFTERWORD, Backlogs::largePayloads));
    }

    private static Workload inSmallHeap(String name, String title) {
        return Workload.of(name, title).withHeap("128m").target(atMost(128, HEAP));
    }

    private static void tenMillion(Run run) throws Exception {
        var afterword = new Afterword(run);
        var drain = new Drain(run, afterword, new Arrivals());
        Admin admin = afterword.outbox().admin();
        int earliest = run.count(300_000);
        drain.round(earliest);
        Instant earliestSent = Instant.now();
        run.record(AT_ONE, statusThenDrain(run, drain, admin, 1));
        Instant millionSent = Instant.now();

        run.record(AT_TEN, statusThenDrain(run, drain, admin, 10));
        recordHeap(run);

        run.record(STATUS_SENT, Samples.millisOf(admin::status));
        UUID id = UUID.fromString(run.text("select id from afterword.messages limit 1"));
        run.record(
                SHOW,
                Samples.millisOf(() ->
                        Run.expect("messages shown", 1, admin.show(id).stream().count())));
        replay(run, afterword, Selection.sentMessages().between(null, earliestSent), earliest);
        prune(run, admin, millionSent, run.count(1_000_000));
    }

    /** The first status seals a backlog that no relay has seen. That is a relay's work, so it counts in the drain. */
    private static double statusThenDrain(Run run, Drain drain, Admin admin, int millions) throws Exception {
        int backlog = run.count(millions * 1_000_000);
        drain.preload(backlog);
        run.tidy();
        long start = System.nanoTime();
        admin.status();
        double first = Samples.secondsSince(start);
        run.record("first " + statusWaiting(millions), first * 1e3);
        run.record(statusWaiting(millions), Samples.millisOf(admin::status));
        return backlog / (first + backlog / drain.drain());
    }

    private static String statusWaiting(int millions) {
        return "status ms, " + millions + " million waiting";
    }

    private static void replay(Run run, Afterword afterword, Selection selection, int count) throws Exception {
        long start = System.nanoTime();
        afterword.outbox().admin().replay(selection, Replay.DEFAULT);
        run.record("replayed messages/s", count / Samples.secondsSince(start));
        var again = new Arrivals();
        Contender.Session session = afterword.consume(again);
        again.await(count);
        session.stop();
    }

    private static void prune(Run run, Admin admin, Instant sentBefore, int expected) throws SQLException {
        var wal = new Wal(run);
        long start = System.nanoTime();
        long pruned = admin.prune(Duration.between(sentBefore, Instant.now()), null);
        run.record("pruned messages/s", pruned / Samples.secondsSince(start));
        Run.expect("messages pruned", expected, pruned);
        run.record("pruning's WAL bytes a message", wal.bytes() / pruned);
    }

    private static void largePayloads(Run run) throws Exception {
        // Random, or PostgreSQL would compress it to nothing.
        byte[] noise = new byte[MEBIBYTE / 4 * 3];
        new Random(1).nextBytes(noise);
        String padding = Base64.getEncoder().encodeToString(noise);
        Afterword afterword = new Afterword(run)
                .drafting(number -> Afterword.QUEUE.message(("[" + number + ",\"" + padding + "\"]").getBytes(UTF_8)));
        var drain = new Drain(run, afterword, new Arrivals());
        drain.round(run.count(30));
        run.record(Drain.RATE, drain.round(run.count(400)));
        run.record("backlog", run.count(400));
        recordHeap(run);
    }

    private static void recordHeap(Run run) {
        run.record(HEAP, Runtime.getRuntime().maxMemory() / (double) MEBIBYTE);
    }
}
