package dev.afterword.bench;

import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.localpostgres.LocalPostgres;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the contenders of a workload on one PostgreSQL. They take turns, so only one is at work at a time. */
final class Trials implements AutoCloseable {
    private static final Map<String, String> SETTINGS =
            Map.of("shared_buffers", "1GB", "max_connections", "500", "max_wal_size", "4GB", "wal_level", "logical");

    private final LocalPostgres postgres = LocalPostgres.start(SETTINGS);
    private final Run server;
    private final double scale;
    private final List<String> jvmOptions;

    Trials(double scale, int rounds, int longRunSeconds, List<String> jvmOptions) {
        this.scale = scale;
        this.jvmOptions = jvmOptions;
        server = new Run(postgres.url("postgres"), scale, rounds, longRunSeconds);
    }

    String postgresVersion() throws SQLException {
        return server.text("show server_version");
    }

    List<Results.Result> run(Workload workload, List<String> contenders) throws Exception {
        var results = new ArrayList<Results.Result>();
        var unfinished = new ArrayDeque<TrialProcess>();
        for (int i = 0; i < contenders.size(); i++) {
            String database = "bench_" + i;
            server.execute("create database " + database);
            unfinished.add(
                    new TrialProcess(workload, contenders.get(i), server.at(postgres.url(database)), jvmOptions));
        }
        while (!unfinished.isEmpty()) {
            TrialProcess trial = unfinished.remove();
            if (trial.takeTurn()) {
                unfinished.add(trial);
            } else {
                results.add(trial.result(scale));
                drop("bench_" + contenders.indexOf(trial.contender()));
            }
        }
        return results;
    }

    // It takes the database's replication slots with it.
    private void drop(String database) throws SQLException {
        server.execute(
                "select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = '" + database + "'");
        server.execute("drop database " + database + " with (force)");
    }

    @Override
    public void close() {
        postgres.close();
    }
}
