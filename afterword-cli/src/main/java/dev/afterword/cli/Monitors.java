package dev.afterword.cli;

import static java.util.Objects.requireNonNull;

import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.config.relay.AlertsConfig;
import dev.afterword.config.relay.HttpConfig;
import dev.afterword.config.relay.Monitoring;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.dashboard.Dashboard;
import dev.afterword.observe.OutboxMetrics;
import dev.afterword.observe.RelayMetrics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What watches the outbox: the dashboard with its metrics and health checks, and the alerts. */
final class Monitors implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitors.class);
    private static final Relay.Health STARTING =
            new Relay.Health(true, "The relay has not reached the database yet", Map.of(), null);

    private final RelayConfig config;
    private final Outbox outbox;
    private final Admin admin;
    private final Terminal terminal;
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Restartable<HttpConfig> http = new Restartable<>(this::startHttp);
    private final Restartable<AlertsConfig> alerts = new Restartable<>(this::startAlerts);
    private volatile @Nullable Supplier<Relay.Health> health;

    Monitors(RelayConfig config, Outbox outbox, Admin admin, Terminal terminal) {
        this.config = config;
        this.outbox = outbox;
        this.admin = admin;
        this.terminal = terminal;
    }

    /** Also reports on this relay, which is alive and not ready until it has {@link #started}. */
    void expect(Relay.Builder relay, BooleanSupplier reloadRefused) {
        Gauge.builder("afterword.config.reload.refused", () -> reloadRefused.getAsBoolean() ? 1 : 0)
                .description("1 while the relay runs on older settings than those in its file")
                .register(meters);
        relay.listener(new RelayMetrics(meters));
        health = () -> STARTING;
    }

    void started(Relay relay) {
        health = relay::health;
    }

    void use(@Nullable HttpConfig httpSettings, @Nullable AlertsConfig alertSettings) {
        http.use(httpSettings);
        alerts.use(alertSettings);
    }

    @Override
    public void close() {
        alerts.close();
        http.close();
    }

    private Runnable startHttp(HttpConfig settings) {
        OutboxMetrics gauges = OutboxMetrics.of(admin);
        Dashboard.Builder builder = Monitoring.dashboard(settings, admin).metrics(() -> {
            gauges.refresh();
            return meters.scrape();
        });
        if (health != null) {
            builder.health(() -> requireNonNull(health).get());
        }
        Dashboard dashboard = Monitoring.withEndpoints(builder, config, outbox).start();
        gauges.bindTo(meters);
        LOG.info("Serving HTTP at {}", dashboard.uri());
        if (Objects.requireNonNullElse(settings.dashboard(), true)) {
            // On stdout, as a token that was made here must reach the operator and no log.
            terminal.line("Dashboard: " + (settings.token() == null ? dashboard.signInUri() : dashboard.uri()));
            terminal.out().flush();
        }
        return () -> {
            dashboard.close();
            gauges.close();
        };
    }

    private Runnable startAlerts(AlertsConfig settings) {
        return Monitoring.alerts(settings, admin).start()::close;
    }
}
