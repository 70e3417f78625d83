package dev.afterword.chaos;

import static org.awaitility.Awaitility.await;

import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.awaitility.core.ConditionTimeoutException;

/** One run: starts the servers, relays and writers, strikes each fault after its share of the messages, and checks the ledger. */
final class Run implements Callable<Report> {
    private static final int WRITERS = 4;
    /** Writers wait while this many messages are on their way. */
    private static final int MOST_UNDERWAY = 8000;

    private static final Duration TIMEOUT = Duration.ofMinutes(3);
    // Ticks keep coming, and padding has no queue.
    private static final String UNFINISHED =
            "select count(*) from %s where status::text not in ('completed', 'cancelled') and queue <> 'ticks'";

    private final Plan plan;
    private final Consumer<String> log;
    private final Progress progress = new Progress();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> tasks = new ArrayList<>();
    private volatile long allowed;
    private volatile boolean ending;

    Run(Plan plan, Consumer<String> log) {
        this.plan = plan;
        this.log = log;
    }

    private interface Step {
        void run() throws Exception;
    }

    @Override
    public Report call() throws Exception {
        long start = System.nanoTime();
        try (var servers = new Servers();
                var pool = Pools.at(servers.newProxy().port(), 24)) {
            Outbox outbox = install(pool);
            var segments = new Segments(outbox);
            var operator = new Operator(outbox.admin());
            try (var receiver = new Receiver(pool, progress, new Plants(plan.plant()));
                    var relays = new Relays(plan.store(), servers, receiver.port())) {
                List<Future<?>> sideWork = plan.store() == StoreKind.LOG ? startSideWork(outbox, segments) : List.of();
                IntStream.range(0, WRITERS).forEach(n -> write(new Writer(n, plan, pool, progress)));
                repeat(operator::work);
                repeat(() -> {
                    relays.restartEnded();
                    progress.noteRecoveries();
                    Thread.sleep(20);
                });
                strike(new Fault.Targets(
                        plan.store(), servers, relays, receiver, new Writer(WRITERS, plan, pool, progress)));
                waitUntil(() -> plan.store() != StoreKind.LOG || segments.retired() > 0);
                ending = true;
                for (Future<?> work : sideWork) {
                    work.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
                }
                operator.stopDisturbing();
                awaitQuiet(pool);
                if (plan.plant()) {
                    Plants.forgeEffects(pool);
                }
                return new Report(
                        plan,
                        Ledger.check(pool),
                        receiver.duplicates(),
                        operator.counts(),
                        segments.retired(),
                        progress.recoveries(),
                        Duration.ofNanos(System.nanoTime() - start));
            } finally {
                threads.shutdownNow();
            }
        }
    }

    private Outbox install(DataSource source) {
        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(() -> TestDatabase.execute(source, "select 1").size() == 1);
        TestDatabase.execute(source, Ledger.TABLES);
        Outbox outbox = plan.store().outbox(source);
        if (plan.store() == StoreKind.LOG) {
            outbox.migrate();
        } else {
            TestDatabase.execute(source, OutboxJobs.CREATE);
        }
        return outbox;
    }

    /** Starts what only the log has: topics, timers and segments. */
    private List<Future<?>> startSideWork(Outbox outbox, Segments segments) {
        var subscribers = new Subscribers(outbox, progress, plan.seed());
        var timers = new Timers(outbox, progress, plan.seed());
        return List.of(
                repeatUntil(() -> ending, subscribers::visit),
                repeatUntil(() -> ending, timers::setAndWithdraw),
                repeatUntil(() -> ending, timers::setAndErase),
                repeatUntil(() -> ending, segments::pad));
    }

    // Each fault comes in the middle of its share, while writers and relays are at full speed.
    private void strike(Fault.Targets targets) throws Exception {
        var random = new Random(plan.seed());
        long share = plan.messages() / Math.max(1, plan.faults());
        int struck = 0;
        for (Fault fault : Fault.schedule(plan.faults(), random)) {
            struck++;
            waitUntil(progress::recovered);
            allowed = share * struck;
            waitUntil(() -> progress.committed() >= allowed - share / 2);
            log.accept("%d of %d, at %,d messages with %,d on their way: %s"
                    .formatted(struck, plan.faults(), progress.committed(), progress.underway(), Report.words(fault)));
            fault.strike(targets, random);
            progress.healed(fault);
        }
        allowed = plan.messages();
        waitUntil(() -> progress.committed() >= plan.messages() && progress.recovered());
    }

    // The ledger has the last word, so a run that does not settle goes on to the check.
    private void awaitQuiet(DataSource source) {
        String unfinished = UNFINISHED.formatted(plan.store().messages());
        try {
            await().atMost(TIMEOUT)
                    .during(Duration.ofSeconds(1))
                    .pollInterval(Duration.ofMillis(250))
                    .ignoreExceptions()
                    .until(() -> TestDatabase.execute(source, unfinished).equals(List.of(0L)));
        } catch (ConditionTimeoutException e) {
            log.accept("Some messages are still not delivered");
        }
    }

    private void waitUntil(Callable<Boolean> condition) throws Exception {
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> condition.call() || tasks.stream().anyMatch(Future::isDone));
        for (Future<?> task : tasks) {
            if (task.isDone()) {
                task.get();
            }
        }
    }

    private void write(Writer writer) {
        repeat(() -> {
            if (progress.committed() < allowed && progress.underway() < MOST_UNDERWAY) {
                writer.write();
            } else {
                Thread.sleep(5);
            }
        });
    }

    private void repeat(Step step) {
        var unused = repeatUntil(threads::isShutdown, step);
    }

    private Future<?> repeatUntil(BooleanSupplier done, Step step) {
        Future<?> task = threads.submit(() -> {
            while (!done.getAsBoolean()) {
                try {
                    step.run();
                } catch (SQLException | AfterwordException databaseIsAway) {
                    Thread.sleep(50);
                }
            }
            return true;
        });
        tasks.add(task);
        return task;
    }
}
