package dev.afterword.bench.contenders;

import static java.util.Objects.requireNonNull;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Graphile Worker, in a Node process that lasts for all rounds. A finished job is deleted. */
public final class Graphile implements Contender.Staging {
    private final Run run;
    private final Semaphore answers = new Semaphore(0);
    private volatile Arrivals arrivals = new Arrivals();
    private @Nullable Child node;

    public Graphile(Run run) {
        this.run = run;
    }

    @Override
    public void install() throws Exception {
        Child started = Child.node("graphile.js", run.url().substring("jdbc:".length()));
        node = started;
        new Thread(() -> started.lines().forEach(this::read)).start();
        awaitAnswer();
    }

    @Override
    public void stage(Connection tx, int number) throws SQLException {
        try (var add = tx.prepareStatement("select 1 from graphile_worker.add_job('bench', ?::json)")) {
            add.setString(1, Payloads.text(number));
            add.execute();
        }
    }

    @Override
    public void preload(int from, int to) throws SQLException {
        run.execute("""
                select count(*) from graphile_worker.add_jobs(array(
                    select ('bench', %s::json, null, null, null, null, null, null)::graphile_worker.job_spec
                    from generate_series(%d, %d) n))
                """.formatted(Payloads.sql("n"), from, to - 1));
    }

    @Override
    public Session consume(Arrivals value) throws Exception {
        arrivals = value;
        command("start");
        return Session.untilNone(run, "select from graphile_worker._private_jobs", () -> command("stop"));
    }

    private void command(String line) throws Exception {
        requireNonNull(node).send(line);
        awaitAnswer();
    }

    private void awaitAnswer() throws InterruptedException {
        if (!answers.tryAcquire(1, TimeUnit.MINUTES)) {
            throw new IllegalStateException("Graphile Worker does not answer");
        }
    }

    private void read(String line) {
        if (line.equals("ok")) {
            answers.release();
            return;
        }
        String[] fields = line.split(" ", -1);
        for (int at = 0; at < fields.length; at += 2) {
            arrivals.record(Integer.parseInt(fields[at]), Long.parseLong(fields[at + 1]));
        }
    }
}
