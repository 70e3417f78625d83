package dev.afterword.internal.relay;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.ReservedConnection;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.SharedState;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.WakeUps;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives a relay its threads and the real clock, and starts and stops them in the right order. One thread claims, one
 * settles, one writes the heartbeat and one keeps time. Workers come from an executor as the queues need them.
 */
public final class Engine {
    // A statement may go unanswered for a lease, within these bounds, before its connection is given up.
    private static final long SHORTEST_TIMEOUT_SECONDS = 10;
    private static final long LONGEST_TIMEOUT_SECONDS = 30;
    /** A step that has waited for this long is a problem. */
    private static final Duration STUCK_AFTER = Duration.ofSeconds(10);
    /** A problem that is younger than this is not worth an operator's attention yet. */
    private static final Duration LASTING = Duration.ofSeconds(3);
    /** How long a stop waits for the database to record the last outcomes. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);
    /** Outcomes that nothing waits for gather this long, so that one statement carries more of them. */
    private static final Duration GATHER = Duration.ofMillis(10);

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration UNTIL_WOKEN = Duration.ofMinutes(1);
    private static final long DRAIN_PAUSE = Duration.ofMillis(10).toNanos();

    private final ExecutorService ownExecutor = Executors.newCachedThreadPool(Threads.daemons("afterword-worker"));
    private final ScheduledExecutorService timer = new ScheduledThreadPoolExecutor(
            1, Threads.daemons("afterword-timer"), new ThreadPoolExecutor.DiscardPolicy());
    // A program whose main method ends after start() goes on relaying.
    private final BackgroundLoop claiming =
            new BackgroundLoop("claiming", this::claim).stuckAfter(STUCK_AFTER).keepingJvmAlive();
    private final BackgroundLoop settling = new BackgroundLoop("settling", this::settle).stuckAfter(STUCK_AFTER);
    private final BackgroundLoop beating = new BackgroundLoop("heartbeat", this::beat).stuckAfter(STUCK_AFTER);
    private final Settings settings;
    private final Context context;
    private final ReservedConnection reserved;
    private final Claims claims;
    private final Routes routes;
    private final Coordinator coordinator;
    private final Claimer claimer;
    private final PollSchedule schedule;
    private final Settler settler;
    private final Heartbeat heartbeat;
    private final List<BackgroundTask> tasks;
    private volatile WakeUps wakeUps = WakeUps.NONE;
    private volatile boolean closed;
    private boolean gathering;

    /** {@code tasks} makes the work that runs beside the deliveries, given a way to ask for the routes' names. */
    public Engine(
            Database database,
            Store store,
            Settings settings,
            Events events,
            Function<Supplier<List<String>>, List<BackgroundTask>> tasks) {
        this.settings = settings;
        context = new Context(
                settings,
                events,
                System::nanoTime,
                new Random(),
                Objects.requireNonNullElse(settings.executor(), ownExecutor),
                (task, delay) -> {
                    var unused = timer.schedule(() -> Events.quietly(task::run), delay, TimeUnit.NANOSECONDS);
                },
                new MemoryBudget(
                        Math.min(settings.memory(), Runtime.getRuntime().maxMemory() / 4)),
                ConcurrentHashMap.newKeySet(),
                claiming::wake,
                settling::wake);
        long timeout = Math.max(
                SHORTEST_TIMEOUT_SECONDS,
                Math.min(LONGEST_TIMEOUT_SECONDS, settings.lease().toSeconds()));
        reserved = new ReservedConnection(database);
        Database own = database.withTimeout(Duration.ofSeconds(timeout)).reserving(reserved);
        var shared = new SharedState(own);
        claims = store.claims(own, settings.lease());
        routes = new Routes(context);
        coordinator = new Coordinator(context, shared, store::table);
        claimer = new Claimer(context, claims, routes, coordinator);
        schedule = new PollSchedule(settings.pollInterval(), claims.newsProbe().isPresent(), context.now());
        settler = new Settler(context, claims);
        heartbeat = new Heartbeat(context, shared, routes, store.table());
        this.tasks = tasks.apply(routes::names);
    }

    public void start() {
        tasks.forEach(BackgroundTask::start);
        coordinator.checkSchema();
        reserved.start();
        wakeUps = settings.wakeUps() ? claims.wakeUps(claiming::wake) : WakeUps.NONE;
        settling.start();
        claiming.start();
        beating.start();
    }

    private Duration claim() {
        // Outcomes that are not recorded yet come first. A claim could take back this relay's own expired leases.
        if (settling.problem() != null) {
            return settings.pollInterval().dividedBy(5);
        }
        boolean wasArmed = wakeUps.armed();
        Claimer.Pass pass;
        long began;
        try {
            coordinator.checkSchema();
            began = context.now();
            pass = claimer.pass();
        } catch (RuntimeException e) {
            coordinator.checkSchemaNext();
            throw e;
        }
        PollSchedule.Next next = schedule.after(pass, wasArmed && wakeUps.armed(), began, context.now());
        LockSupport.parkNanos(next.pause());
        if (next.arm()) {
            wakeUps.arm();
        }
        if (next.probeEvery() > 0) {
            awaitNews(next);
            return Duration.ZERO;
        }
        return Duration.ofNanos(next.sleep());
    }

    private void awaitNews(PollSchedule.Next next) {
        BooleanSupplier hasNews = claims.newsProbe().orElseThrow();
        long until = context.now() + next.sleep();
        for (long left = next.sleep(); left > 0; left = until - context.now()) {
            if (claiming.awaitWakeUp(Duration.ofNanos(Math.min(left, next.probeEvery()))) || hasNews.getAsBoolean()) {
                return;
            }
        }
    }

    private Duration settle() {
        reserved.execute(() -> gathering = settler.settle());
        if (gathering) {
            LockSupport.parkNanos(GATHER.toNanos());
        }
        return UNTIL_WOKEN;
    }

    private Duration beat() {
        if (coordinator.hasSchema()) {
            List<BackgroundTask.Problem> lasting = problems(
                            Stream.concat(Stream.of(claiming, settling), tasks.stream()))
                    .filter(problem -> problem.duration().compareTo(LASTING) >= 0)
                    .toList();
            reserved.execute(() -> heartbeat.beat(lasting));
        }
        return SECOND;
    }

    /** Claims on the caller's thread until a pass that began with nothing in hand finds nothing. */
    public void drain() {
        tasks.forEach(BackgroundTask::catchUp);
        coordinator.checkSchema();
        reserved.start();
        settling.start();
        boolean found = false;
        while (!Thread.currentThread().isInterrupted()) {
            BackgroundTask.Problem problem = settling.problem();
            if (problem != null) {
                throw new AfterwordException("Could not record outcomes: " + problem.error());
            }
            boolean mayEnd = !found && routes.runners().stream().allMatch(QueueRunner::isSettled);
            if (mayEnd) {
                claimer.lookEverywhereNext();
            }
            Claimer.Pass pass = claimer.pass();
            found = pass.discovered()
                    || !pass.result().claims().isEmpty()
                    || pass.result().more();
            if (mayEnd && !found) {
                return;
            }
            claiming.awaitWakeUp(
                    Duration.ofNanos(found && pass.dueNow() ? 0 : Math.min(DRAIN_PAUSE, pass.untilNext())));
        }
    }

    public void add(OpenRoute route) {
        tasks.forEach(task -> task.routeAdded(route.name()));
        retire(routes.put(route));
        if (closed) {
            retire(routes.clear());
            throw new IllegalStateException("The relay is closed");
        }
    }

    public boolean remove(String name) {
        Routes.Retired removed = routes.remove(name);
        retire(removed);
        return !removed.routes().isEmpty();
    }

    private void retire(Routes.Retired retired) {
        List<QueueRunner> runners = retired.runners();
        runners.forEach(QueueRunner::stop);
        claiming.wake();
        beating.wake();
        long graceEnds = context.now() + settings.shutdownGrace().toNanos();
        runners.forEach(runner -> runner.awaitAttempts(graceEnds));
        runners.forEach(QueueRunner::abandonAll);
        long deadline = context.now() + STOP_TIMEOUT.toNanos();
        runners.forEach(runner -> runner.awaitSettled(deadline));
        retired.routes().forEach(route -> Events.quietly(route.sender()));
    }

    public boolean isRunning() {
        return !closed && claiming.isAlive() && settling.isAlive();
    }

    /** What fails or waits now. An idle relay writes only its heartbeat, so only that shows a read-only database. */
    public List<BackgroundTask.Problem> problems() {
        // A task that failed once, such as pruning that met a lock, does not make the relay unready.
        Stream<BackgroundTask.Problem> ofTasks = problems(tasks.stream())
                .filter(problem ->
                        problem.step().equals("capture") || problem.duration().compareTo(LASTING) >= 0);
        return Stream.concat(problems(Stream.of(claiming, settling, beating)), ofTasks)
                .toList();
    }

    private static Stream<BackgroundTask.Problem> problems(Stream<? extends BackgroundTask> of) {
        return of.flatMap(task -> Stream.ofNullable(task.problem()));
    }

    public Map<String, String> openBreakers() {
        return routes.openBreakers();
    }

    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        // An interrupted caller still gets its messages handed back.
        boolean interrupted = Thread.interrupted();
        Routes.Retired all = routes.clear();
        all.runners().forEach(QueueRunner::stop);
        tasks.forEach(Events::quietly);
        claiming.stop(STOP_TIMEOUT);
        wakeUps.close();
        retire(all);
        settling.stop(SECOND);
        beating.stop(SECOND);
        if (beating.problem() == null && claiming.problem() == null) {
            // On another thread, so that a silent database does not hold up the caller.
            Thread leaving =
                    Threads.daemon("afterword-leave", () -> Events.quietly(() -> reserved.execute(heartbeat::leave)));
            leaving.start();
            Threads.join(leaving, SECOND);
        }
        reserved.close();
        timer.shutdownNow();
        ownExecutor.shutdown();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
