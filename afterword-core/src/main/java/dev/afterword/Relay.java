package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Archiver;
import dev.afterword.destination.Destination;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.admin.AdminContext;
import dev.afterword.internal.admin.Pruner;
import dev.afterword.internal.capture.Capturer;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.relay.Engine;
import dev.afterword.internal.relay.Events;
import dev.afterword.internal.relay.Handlers;
import dev.afterword.internal.relay.Settings;
import dev.afterword.internal.schedule.Scheduler;
import dev.afterword.internal.store.Store;
import dev.afterword.support.BackgroundTask;
import dev.afterword.support.Durations;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the messages of its routes until it is closed. Run any number, on any machines. Thread-safe.
 *
 * <p>It keeps two of the pool's connections: one to be woken by commits, and one to renew leases and record outcomes
 * even while its handlers use up the pool. It never keeps the last one, and borrows others for one statement at a time.
 */
public final class Relay implements AutoCloseable {
    private final Engine engine;
    private final Handlers handlers;
    private final Events events;
    private final Consumer<Subscription> subscriber;

    private Relay(Engine engine, Handlers handlers, Events events, Consumer<Subscription> subscriber) {
        this.subscriber = subscriber;
        this.events = events;
        this.engine = engine;
        this.handlers = handlers;
    }

    /** Starts to serve a route. If one of that name is served, it is replaced, and stopped as by {@link #remove}. */
    public void add(Route route) {
        route.topics().forEach(topic -> subscriber.accept(Subscription.of(route.name(), topic)));
        engine.add(route.open(handlers));
    }

    /** Stops serving a route, and waits up to the shutdown grace for its attempts. False if there was none. */
    public boolean remove(String name) {
        return engine.remove(name);
    }

    public Health health() {
        String databaseProblem = null;
        String captureProblem = null;
        for (BackgroundTask.Problem problem : engine.problems()) {
            if (problem.step().equals("capture")) {
                captureProblem = problem.error();
            } else if (databaseProblem == null) {
                databaseProblem = problem.error() + " (" + problem.step() + ")";
            }
        }
        return new Health(engine.isRunning(), databaseProblem, engine.openBreakers(), captureProblem);
    }

    /** Hands unstarted messages back at once, and gives those in flight the shutdown grace. No attempt is spent. */
    @Override
    public void close() {
        engine.close();
    }

    /**
     * How this relay is doing. For lag, which is the figure to watch, see {@link Admin}.
     *
     * @param running whether its threads run; it stays true through a database outage
     * @param databaseProblem the step that fails or waits, such as claiming or pruning, with the server's error
     * @param openBreakers for each queue whose destination is unreachable, the error
     * @param captureProblem why it cannot capture now, if it cannot; standing by for another relay is no problem
     */
    public record Health(
            boolean running,
            @Nullable String databaseProblem,
            Map<String, String> openBreakers,
            @Nullable String captureProblem) {
        public boolean ready() {
            return running && databaseProblem == null && captureProblem == null;
        }
    }

    /** What {@link Builder#drain} did: messages delivered, attempts that will be made again, and new dead letters. */
    public record Drained(long delivered, long retrying, long dead) {}

    /** Settings of a relay. */
    public static final class Builder {
        private static final Duration SHORTEST_LEASE = Duration.ofMillis(200);

        private final Database database;
        private final Store store;
        private final JsonCodec json;
        private final Propagators propagators;
        private final Map<String, Route> routes = new LinkedHashMap<>();
        private final List<RelayListener> listeners = new ArrayList<>();
        private final Map<String, Schedule> schedules = new LinkedHashMap<>();
        private final List<Function<Supplier<Relay>, BackgroundTask>> extraTasks = new ArrayList<>();
        private final List<Capture> captures = new ArrayList<>();
        private Duration lease = Duration.ofSeconds(30);
        private Duration shutdownGrace = Duration.ofSeconds(20);
        private Duration pollInterval = Duration.ofSeconds(1);
        private long memory = 32 << 20;
        private boolean wakeUps = true;
        private @Nullable Duration retention;
        private @Nullable Archiver archiver;
        private @Nullable Executor executor;

        Builder(Database database, Store store, JsonCodec json, Propagators propagators) {
            this.database = database;
            this.store = store;
            this.json = json;
            this.propagators = propagators;
            retention = store.defaultRetention();
        }

        public <T> Builder route(OutboxQueue<T> queue, Handler<T> handler) {
            return route(Route.to(queue, handler));
        }

        public Builder route(OutboxQueue<?> queue, Destination destination) {
            return route(Route.to(queue, destination));
        }

        public Builder route(Job<?> job) {
            return route(Route.to(job));
        }

        /** Adds a route. A queue's own name wins over a pattern, and a longer pattern over a shorter one. */
        public Builder route(Route route) {
            if (routes.putIfAbsent(route.name(), route) != null) {
                throw new IllegalArgumentException("There are two routes for " + route.name());
            }
            return this;
        }

        /** Also takes in the rows of a table, from the WAL or by polling. Of the relays that have it, one reads at a time. */
        public Builder capture(Capture value) {
            requireNonNull(value, "The capture is null");
            if (store.table() != null) {
                throw new IllegalArgumentException(
                        "Capture appends to Afterword's own tables, so it cannot go with the table " + store.table());
            }
            captures.add(value);
            return this;
        }

        /** Also stages this schedule's message at each tick. Give it to several relays, so that one is always there. */
        public Builder schedule(Schedule value) {
            if (schedules.putIfAbsent(value.name(), value) != null) {
                throw new IllegalArgumentException("There are two schedules named " + value.name());
            }
            return this;
        }

        /**
         * Also runs a task that starts and stops with the relay, and whose problems show in its health. The task may use the
         * relay once it has been started, for example to add routes. Customers' webhook endpoints are served this way.
         */
        public Builder task(Function<Supplier<Relay>, BackgroundTask> factory) {
            extraTasks.add(requireNonNull(factory, "The task is null"));
            return this;
        }

        /** The routes so far. */
        public List<Route> routes() {
            return List.copyOf(routes.values());
        }

        /** The schedules so far. */
        public List<Schedule> schedules() {
            return List.copyOf(schedules.values());
        }

        /** Drops the schedules so far, for a relay whose ticks come from elsewhere, such as a test's clock. */
        public Builder withoutSchedules() {
            schedules.clear();
            return this;
        }

        /** How long a dead relay's messages wait for another; 30s by default. It is renewed while they are worked on. */
        public Builder lease(Duration value) {
            if (Limits.checkPositive("lease", value).compareTo(SHORTEST_LEASE) < 0) {
                throw new IllegalArgumentException("lease must be at least 200ms, but is " + Durations.format(value));
            }
            lease = value;
            return this;
        }

        /** How long {@link Relay#close} waits for attempts in flight; 20s by default. */
        public Builder shutdownGrace(Duration value) {
            shutdownGrace = value.isZero() ? value : Limits.checkPositive("The shutdown grace", value);
            return this;
        }

        /** How often a sleeping relay looks for messages; 1s by default, and a tenth of it with no wake-ups. */
        public Builder pollInterval(Duration value) {
            pollInterval = Limits.checkPositive("The poll interval", value);
            return this;
        }

        /** Whether commits wake the relay; on by default. Off, it only polls, and keeps one connection fewer. */
        public Builder wakeUps(boolean value) {
            wakeUps = value;
            return this;
        }

        /** Roughly how many bytes of messages the relay holds at once; 32 MiB by default, and at most a quarter of the heap. */
        public Builder memory(long bytes) {
            Limits.checkBetween("The memory in bytes", bytes, 1 << 20, 1L << 40);
            memory = bytes;
            return this;
        }

        /**
         * How long delivered messages of its queues stay for replay; by default 7 days, and for ever in a table of your own.
         * Where live relays share a queue, the longest wins. Dead letters are never pruned.
         */
        public Builder retention(Duration value) {
            retention = Limits.checkPositive("retention", value);
            return this;
        }

        /**
         * Is shown messages before they are pruned. The database records that this relay's queues are archived, so
         * nobody prunes them without an archiver until {@link Admin#stopArchiving}.
         */
        public Builder archiver(Archiver value) {
            archiver = requireNonNull(value, "The archiver is null");
            return this;
        }

        /** Runs handlers, for example on virtual threads. The relay does not shut it down. */
        public Builder executor(Executor value) {
            executor = requireNonNull(value, "The executor is null");
            return this;
        }

        public Builder listener(RelayListener value) {
            listeners.add(requireNonNull(value, "The listener is null"));
            return this;
        }

        /**
         * Checks the store, opens the routes and starts the threads.
         *
         * @throws AfterwordException if the database cannot be reached, the store is not fit for use, or a capture cannot be set up
         */
        public Relay start() {
            Relay relay = open();
            try {
                relay.engine.start();
                return relay;
            } catch (RuntimeException e) {
                relay.close();
                throw e;
            }
        }

        /** Delivers until nothing is due or the thread is interrupted, for users with a scheduler of their own. It waits for no retry. */
        public Drained drain() {
            try (Relay relay = open()) {
                relay.engine.drain();
                return new Drained(relay.events.delivered(), relay.events.retrying(), relay.events.dead());
            }
        }

        /** The work that runs beside the deliveries. {@code served} gives the names of the routes at that moment. */
        private List<BackgroundTask> backgroundTasks(Supplier<List<String>> served, Supplier<Relay> relay) {
            var tasks = new ArrayList<BackgroundTask>();
            extraTasks.forEach(factory -> tasks.add(factory.apply(relay)));

            captures.forEach(capture -> tasks.add(new Capturer(capture, database)));

            if (!schedules.isEmpty()) {
                tasks.add(new Scheduler(database, store, json, schedules.values()));
            }

            if (retention != null || archiver != null) {
                Duration age = Objects.requireNonNullElse(retention, Limits.LONGEST);
                tasks.add(new Pruner(AdminContext.of(database, store), served, age, archiver));
            }

            return tasks;
        }

        private Relay open() {
            store.check();
            var events = new Events(List.copyOf(listeners));
            var settings = new Settings(lease, shutdownGrace, pollInterval, memory, wakeUps, retention, executor);
            var opened = new CompletableFuture<Relay>();
            var engine = new Engine(database, store, settings, events, served -> backgroundTasks(served, opened::join));
            var relay = new Relay(
                    engine,
                    new Handlers(json, propagators::restore, events),
                    events,
                    subscription -> database.transaction(tx -> store.subscribe(tx, subscription)));
            opened.complete(relay);
            try {
                routes.values().forEach(relay::add);
                if (!captures.isEmpty()
                        && RoutePatterns.routeOf(Capturer.MALFORMED_QUEUE, routes.keySet())
                                .isEmpty()) {
                    relay.add(Capturer.malformedRoute());
                }
                return relay;
            } catch (RuntimeException e) {
                relay.close();
                throw e;
            }
        }
    }
}
