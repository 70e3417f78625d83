package dev.afterword.spring;

import dev.afterword.Capture;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import dev.afterword.Route;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Runs a relay with the application's routes on each of its {@link Outboxes}. It starts and stops with the context,
 * unless {@code afterword.relay.enabled} is false. Thread-safe.
 */
public final class OutboxRelay implements SmartLifecycle {
    /** Lower than the web server's phase, so that the relay stops only after the last request has staged. */
    private static final int PHASE = DEFAULT_PHASE - 4096;

    private final ConfigurableListableBeanFactory beans;
    private final AfterwordProperties properties;
    private final Outboxes outboxes;
    private final Map<String, Relay> relays = new ConcurrentHashMap<>();
    /** Found on first use, since the beans that declare routes may themselves depend on this one. */
    private @Nullable ApplicationRoutes declared;

    private final Map<String, Route> added = new LinkedHashMap<>();
    private volatile boolean running;

    OutboxRelay(ConfigurableListableBeanFactory beans, AfterwordProperties properties, Outboxes outboxes) {
        this.beans = beans;
        this.properties = properties;
        this.outboxes = outboxes;
    }

    /** A new relay with the application's settings and routes, not started: for a test, or to drain on a schedule. */
    public Relay.Builder builder() {
        return builder(outboxes.first().name());
    }

    /** As {@link #builder()}, for the outbox of this name. */
    public synchronized Relay.Builder builder(String outbox) {
        Relay.Builder builder = properties.config().relay(outboxes.get(outbox));
        routes().values().forEach(builder::route);
        declared().schedules().forEach(builder::schedule);
        beans.getBeanProvider(RelayListener.class).orderedStream().forEach(builder::listener);
        beans.getBeanProvider(RelayCustomizer.class).orderedStream().forEach(each -> each.customize(builder));
        // A schedule ticks once for the application, and not once in each database.
        return outbox.equals(outboxes.first().name()) ? builder : builder.withoutSchedules();
    }

    /**
     * Serves this route from now on, in place of any route of its name. It holds for this instance until the application
     * exits, and may be called before the context has started.
     */
    public synchronized void add(Route route) {
        relays.values().forEach(relay -> relay.add(route));
        added.put(route.name(), route);
        if (running) {
            startRelays();
        }
    }

    /** Stops serving a route, and waits up to the shutdown grace for its attempts. False if there was none. */
    public boolean remove(String name) {
        boolean known;
        synchronized (this) {
            known = routes().containsKey(name);
            added.remove(name);
            declared().routes().remove(name);
        }
        // Outside the lock, as a handler that this waits for may itself be adding a route.
        for (Relay relay : relays.values()) {
            known |= relay.remove(name);
        }
        return known;
    }

    /**
     * How the relay is doing; with several outboxes, the one that is doing worst. Empty while no relay runs here: before
     * the start, after the stop, and in an application that only stages.
     */
    public Optional<Relay.Health> health() {
        return relays.values().stream()
                .map(Relay::health)
                .min(Comparator.comparing(Relay.Health::running).thenComparing(Relay.Health::ready));
    }

    Optional<Relay.Health> health(String outbox) {
        return Optional.ofNullable(relays.get(outbox)).map(Relay::health);
    }

    private ApplicationRoutes declared() {
        if (declared == null) {
            declared = ApplicationRoutes.find(beans, properties.config());
        }
        return declared;
    }

    private Map<String, Route> routes() {
        var all = new LinkedHashMap<>(declared().routes());
        all.putAll(added);
        return all;
    }

    @Override
    public synchronized void start() {
        try {
            startRelays();
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
        running = true;
    }

    private void startRelays() {
        if (!properties.relayEnabled()) {
            return;
        }
        for (Outboxes.Database database : outboxes.databases()) {
            if (relays.containsKey(database.name())) {
                continue;
            }
            Relay.Builder builder = builder(database.name());
            Optional<Capture> capture =
                    database.equals(outboxes.first()) ? properties.capture(database.pool()) : Optional.empty();
            capture.ifPresent(builder::capture);
            // With nothing to do, a relay would still hold a connection and keep the JVM alive.
            if (!builder.routes().isEmpty()
                    || !builder.schedules().isEmpty()
                    || capture.isPresent()
                    || properties.config().endpoints() != null) {
                relays.put(database.name(), builder.start());
            }
        }
    }

    @Override
    public void stop() {
        Map<String, Relay> stopping;
        synchronized (this) {
            running = false;
            stopping = Map.copyOf(relays);
            relays.clear();
        }
        // Side by side, so that many outboxes still stop within one shutdown grace.
        CompletableFuture.allOf(stopping.values().stream()
                        .map(relay -> CompletableFuture.runAsync(
                                relay::close, task -> new Thread(task, "afterword-stop").start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
