package dev.afterword.bench;

import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import dev.afterword.localpostgres.LocalPostgres;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs trials on one PostgreSQL, each in a fresh database and a JVM of its own. */
final class Trials implements AutoCloseable {
    private static final Map<String, String> SETTINGS =
            Map.of("shared_buffers", "1GB", "max_connections", "200", "max_wal_size", "4GB", "wal_level", "logical");
    private static final Duration LIMIT = Duration.ofMinutes(10);

    private final LocalPostgres postgres;
    private final Run server;
    private final Run trial;
    private final List<String> jvmOptions;

    Trials(double scale, Duration longRun, List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
        postgres = LocalPostgres.start(SETTINGS);
        server = new Run(postgres.url("postgres"), scale, longRun);
        trial = new Run(postgres.url("bench"), scale, longRun);
    }

    String postgresVersion() throws SQLException {
        return server.text("show server_version");
    }

    Results.Result run(Workload workload, String contender, double scale) throws Exception {
        long start = System.nanoTime();
        server.execute("create database bench");
        // G1, as on a server: a JVM picks another collector on a small machine.
        var options = new ArrayList<>(List.of("-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"));
        // The first touch of a page is dear on a virtual machine, and a service that has run for a while is past it.
        options.addAll(List.of("-Xms" + workload.heap(), "-Xmx" + workload.heap(), "-XX:+AlwaysPreTouch"));
        options.addAll(jvmOptions);
        var figures = new LinkedHashMap<String, Double>();
        String failure = null;
        try (Child child = Child.java(options, TrialMain.class, trial.arguments(workload.name(), contender))) {
            CompletableFuture.delayedExecutor(LIMIT.plus(trial.longRun()).toSeconds(), TimeUnit.SECONDS)
                    .execute(child::close);
            for (String line : child.lines().toList()) {
                if (line.startsWith(Run.FIGURE)) {
                    String[] fields = line.split("\t", -1);
                    figures.put(fields[1], Double.valueOf(fields[2]));
                } else if (line.startsWith(TrialMain.FAILURE)) {
                    failure = line.substring(TrialMain.FAILURE.length());
                } else {
                    System.err.println(line);
                }
            }
            int status = child.process().waitFor();
            if (status != 0 && failure == null) {
                failure = "Its JVM ended with status " + status;
            }
        } finally {
            // It takes the database's replication slots with it.
            server.execute("select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = 'bench'");
            server.execute("drop database bench with (force)");
        }
        return new Results.Result(workload.name(), contender, scale, Samples.secondsSince(start), figures, failure);
    }

    @Override
    public void close() {
        postgres.close();
    }
}
