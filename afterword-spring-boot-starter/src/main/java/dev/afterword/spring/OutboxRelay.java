package dev.afterword.spring;

import dev.afterword.Capture;
import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import dev.afterword.Route;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/** The application's relay. It starts and stops with the context, unless {@code afterword.relay.enabled} is false. */
public final class OutboxRelay implements SmartLifecycle {
    /** Before the web server's, so that the relay stops after the last request has staged. */
    private static final int PHASE = DEFAULT_PHASE - 4096;

    private final ConfigurableListableBeanFactory beans;
    private final AfterwordProperties properties;
    private volatile @Nullable Relay relay;
    private volatile boolean running;

    OutboxRelay(ConfigurableListableBeanFactory beans, AfterwordProperties properties) {
        this.beans = beans;
        this.properties = properties;
    }

    /** A new relay with the application's settings and routes, not started: for a test, or to drain on a schedule. */
    public Relay.Builder builder() {
        return builder(ApplicationRoutes.find(beans, properties.config()));
    }

    private Relay.Builder builder(List<Route> routes) {
        Relay.Builder builder = properties.config().relay(beans.getBean(Outbox.class));
        routes.forEach(builder::route);
        beans.getBeanProvider(RelayListener.class).orderedStream().forEach(builder::listener);
        beans.getBeanProvider(RelayCustomizer.class).orderedStream().forEach(each -> each.customize(builder));
        return builder;
    }

    /** Empty while no relay runs here: before the start, after the stop, and in an application that only stages. */
    public Optional<Relay.Health> health() {
        return Optional.ofNullable(relay).map(Relay::health);
    }

    @Override
    public synchronized void start() {
        if (!running && properties.relayEnabled()) {
            List<Route> routes = ApplicationRoutes.find(beans, properties.config());
            Optional<Capture> capture =
                    properties.capture(beans.getBean(Transactions.class).pool());
            // With nothing to do, a relay would still hold a connection and keep the JVM alive.
            if (!routes.isEmpty() || capture.isPresent()) {
                Relay.Builder builder = builder(routes);
                capture.ifPresent(builder::capture);
                relay = builder.start();
            }
        }
        running = true;
    }

    @Override
    public synchronized void stop() {
        Relay stopping = relay;
        relay = null;
        running = false;
        if (stopping != null) {
            stopping.close();
        }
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
