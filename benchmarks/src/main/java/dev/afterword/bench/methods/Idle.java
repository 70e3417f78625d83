package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a relay costs while its queues are empty. */
public final class Idle {
    public static final String CPU = "% of a core, relay and server";
    public static final String WAL = "WAL bytes/s";

    /** Past the first heartbeat after the checkpoint, which logs whole pages. */
    private static final double SETTLING_SECONDS = 12;

    private static final double SECONDS = 20;

    private Idle() {}

    /** Delivers this many messages first, so that every queue has been in use. */
    public static void measure(Run run, Contender contender, int messages) throws Exception {
        var arrivals = new Arrivals();
        run.execute(Wal.INSPECT);
        contender.install();
        contender.preload(0, messages);
        Contender.Session session = contender.consume(arrivals);
        arrivals.await(messages);
        // Analyzing leaves dead statistics, which autovacuum would clear while the relay is watched.
        run.execute("analyze");
        run.execute("vacuum");
        run.execute("checkpoint");
        Thread.sleep(run.seconds(SETTLING_SECONDS).toMillis());

        long backend = (long) run.number("select pg_backend_pid()");
        ProcessHandle server =
                ProcessHandle.of(backend).flatMap(ProcessHandle::parent).orElseThrow();
        var wal = new Wal(run);
        Map<Long, Double> serverBefore = cpuSeconds(server.descendants());
        double relayBefore = cpuSeconds(ProcessHandle.current());
        long start = System.nanoTime();
        Thread.sleep(run.seconds(SECONDS).toMillis());
        double seconds = Samples.secondsSince(start);
        double relay = cpuSeconds(ProcessHandle.current()) - relayBefore;
        double database = cpuSeconds(server.descendants()).entrySet().stream()
                .mapToDouble(now -> Math.max(0, now.getValue() - serverBefore.getOrDefault(now.getKey(), 0.0)))
                .sum();
        run.record(CPU, 100 * (relay + database) / seconds);
        run.record("% of a core, relay's JVM", 100 * relay / seconds);
        double all = wal.bytes();
        double images = wal.pageImageBytes();
        run.record(WAL, Math.max(0, all - images) / seconds);
        run.record("checksum page images, bytes/s", images / seconds);

        contender.preload(messages, 2 * messages);
        arrivals.await(2 * messages);
        session.stop();
    }

    private static Map<Long, Double> cpuSeconds(Stream<ProcessHandle> processes) {
        return processes.collect(Collectors.toMap(ProcessHandle::pid, Idle::cpuSeconds));
    }

    private static double cpuSeconds(ProcessHandle process) {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
    }
}
