package dev.afterword.internal.relay;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.SharedState;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.WakeUps;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Starts and stops the parts of a relay. */
public final class Engine {
    // A statement may go unanswered for a lease, within these bounds, before its connection is given up.
    private static final long LEAST_PATIENCE_SECONDS = 10;
    private static final long MOST_PATIENCE_SECONDS = 30;
    /** How long a stop waits for the database. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);

    private static final long DRAIN_PAUSE = Duration.ofMillis(10).toNanos();

    private final Settings settings;
    private final ExecutorService ownExecutor = Executors.newCachedThreadPool(Threads.daemons("afterword-worker"));
    private final Context context;
    private final Claims claims;
    private final Routes routes;
    private final Coordination coordination;
    private final Poller poller;
    private final Loop polling;
    private final Loop settling;
    private final Loop heartbeat;
    private volatile WakeUps wakeUps = WakeUps.NONE;
    private volatile boolean closed;

    public Engine(Database database, Store store, Settings settings, Events events) {
        this.settings = settings;
        var timer = new ScheduledThreadPoolExecutor(
                1, Threads.daemons("afterword-timer"), new ThreadPoolExecutor.DiscardPolicy());
        context = new Context(
                settings,
                events,
                Objects.requireNonNullElse(settings.executor(), ownExecutor),
                timer,
                new Holdings(settings.memory()),
                new Signal(),
                new Signal(),
                new Signal());
        Database impatient = database.withTimeout(Duration.ofSeconds(Math.max(
                LEAST_PATIENCE_SECONDS,
                Math.min(MOST_PATIENCE_SECONDS, settings.lease().toSeconds()))));
        claims = store.claims(impatient, settings.lease());
        routes = new Routes(context);
        coordination = new Coordination(context, new SharedState(impatient), routes, store.table());
        poller = new Poller(context, claims, routes, coordination);
        settling = new Loop("settler", new Settler(context, claims)::settle, context.settler()::raise);
        polling = new Loop("poller", this::poll, context.poller()::raise);
        heartbeat = new Loop("heartbeat", coordination::beat, context.heartbeat()::raise);
    }

    public void start() {
        wakeUps = settings.wakeUps() ? claims.wakeUps(context.poller()::raise) : WakeUps.NONE;
        settling.start(true);
        // Not a daemon: a program whose main method ends after start() keeps relaying.
        polling.start(false);
        heartbeat.start(true);
    }

    // Outcomes that are not recorded yet come first: claiming now could take back this relay's own expired leases.
    private void poll() {
        if (settling.problem() != null) {
            context.poller().await(settings.pollInterval().toNanos() / 5);
        } else {
            poller.poll(wakeUps);
        }
    }

    /** The names and patterns of the routes that it serves now. */
    public List<String> routeNames() {
        return routes.all().stream().map(OpenRoute::name).toList();
    }

    /** Claims on the caller's thread until a pass that began with nothing in hand finds nothing. */
    public Relay.Drained drain() {
        settling.start(true);
        boolean found = false;
        while (!Thread.currentThread().isInterrupted()) {
            String problem = settling.problem();
            if (problem != null) {
                throw new AfterwordException("Could not record outcomes: " + problem);
            }
            boolean mayEnd = !found && routes.runners().stream().allMatch(QueueRunner::isIdle);
            if (mayEnd) {
                claims.lookEverywhereNext();
            }
            ClaimResult result = poller.pass().result();
            // After the pass, as a queue that a pattern serves is known only once its first messages are sealed.
            found = poller.discover() || !result.claims().isEmpty() || result.more();
            if (mayEnd && !found) {
                break;
            }
            context.poller().await(Math.min(DRAIN_PAUSE, poller.untilHungry(found ? 0 : DRAIN_PAUSE)));
        }
        return context.events().counts();
    }

    public void add(OpenRoute route) {
        Routes.Retired replaced = routes.put(route);
        if (closed) {
            retire(routes.clear());
            throw new IllegalStateException("The relay is closed");
        }
        changed(replaced);
    }

    public boolean remove(String name) {
        Routes.Retired removed = routes.remove(name);
        changed(removed);
        return !removed.routes().isEmpty();
    }

    private void changed(Routes.Retired retired) {
        context.poller().raise();
        context.heartbeat().raise();
        retire(retired);
    }

    private void retire(Routes.Retired retired) {
        List<QueueRunner> runners = retired.runners();
        Threads.await(() -> runners.stream().noneMatch(QueueRunner::hasFlights), settings.shutdownGrace());
        runners.forEach(QueueRunner::abandonAll);
        Threads.await(() -> runners.stream().allMatch(QueueRunner::isIdle), LAST_WORDS);
        retired.routes().forEach(route -> Events.quietly(route.sender()));
    }

    public Relay.Health health() {
        // An idle relay writes only its heartbeat, so only that shows a database that has turned read-only.
        String problem = Loop.firstProblem(polling, settling, heartbeat);
        return new Relay.Health(
                !closed && polling.isAlive() && settling.isAlive(), problem, coordination.openBreakers(), null);
    }

    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        // An interrupted caller still gets its messages handed back.
        boolean interrupted = Thread.interrupted();
        Routes.Retired all = routes.clear();
        polling.stop(LAST_WORDS);
        wakeUps.close();
        retire(all);
        settling.stop(Duration.ofSeconds(1));
        boolean announced = heartbeat.isAlive();
        heartbeat.stop(Duration.ofSeconds(1));
        if (announced && Loop.firstProblem(heartbeat, polling) == null) {
            Thread leaving = Threads.daemon("afterword-leave", () -> Events.quietly(coordination::leave));
            leaving.start();
            Threads.join(leaving, Duration.ofSeconds(1));
        }
        context.timer().shutdownNow();
        ownExecutor.shutdown();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
