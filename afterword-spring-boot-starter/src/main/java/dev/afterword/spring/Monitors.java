package dev.afterword.spring;

import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.config.ConfigException;
import dev.afterword.config.relay.AlertsConfig;
import dev.afterword.config.relay.HttpConfig;
import dev.afterword.config.relay.Monitoring;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.dashboard.Dashboard;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/** Runs the dashboard and the alerts with the context, where the properties ask for them. */
final class Monitors implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Monitors.class);
    private static final String DASHBOARD = "dev.afterword.dashboard.Dashboard";

    private final RelayConfig config;
    private final Outbox outbox;
    private final Admins admins;
    private final OutboxRelay relay;
    private final Deque<Runnable> stops = new ArrayDeque<>();
    private volatile boolean running;

    Monitors(RelayConfig config, Outbox outbox, Admins admins, OutboxRelay relay) {
        this.config = config;
        this.outbox = outbox;
        this.admins = admins;
        this.relay = relay;
        if ((config.http() != null || config.alerts() != null)
                && !ClassUtils.isPresent(DASHBOARD, Monitors.class.getClassLoader())) {
            throw new ConfigException(
                    config.http() != null ? "afterword.http" : "afterword.alerts",
                    "add dev.afterword:afterword-dashboard as a dependency");
        }
    }

    @Override
    public synchronized void start() {
        running = true;
        if (config.http() != null) {
            stops.push(Starts.dashboard(config, outbox, config.http(), admins.first(), relay));
        }
        AlertsConfig alerts = config.alerts();
        if (alerts != null) {
            admins.byOutbox().values().forEach(admin -> stops.push(Starts.alerts(alerts, admin)));
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** These methods need the optional dashboard's classes. On the bean itself, Spring's reflection would load them. */
    private static final class Starts {
        static Runnable dashboard(RelayConfig config, Outbox outbox, HttpConfig http, Admin admin, OutboxRelay relay) {
            if (http.port() == null) {
                throw new ConfigException("afterword.http.port", "set it, to another port than the application's");
            }
            // The command line makes up a token and prints it. Here that would put a secret into the log.
            if (http.token() == null && !Boolean.FALSE.equals(http.dashboard())) {
                throw new ConfigException("afterword.http.token", "set it, as the dashboard asks for it");
            }
            Dashboard.Builder builder = Monitoring.withEndpoints(Monitoring.dashboard(http, admin), config, outbox);
            relay.health()
                    .ifPresent(first -> builder.health(() -> relay.health().orElse(first)));
            Dashboard dashboard = builder.start();
            LOG.info("Afterword's dashboard is at {}", dashboard.uri());
            return dashboard::close;
        }

        static Runnable alerts(AlertsConfig alerts, Admin admin) {
            return Monitoring.alerts(alerts, admin).start()::close;
        }
    }
}
