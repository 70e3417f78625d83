package dev.afterword.config.relay;

import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.config.ConfigException;
import dev.afterword.config.ConfigPath;
import dev.afterword.dashboard.Alerts;
import dev.afterword.dashboard.Dashboard;

/** Turns {@code http} and {@code alerts} into builders. This class needs afterword-dashboard. */
public final class Monitoring {
    private Monitoring() {}

    public static Dashboard.Builder dashboard(HttpConfig http, Admin admin) {
        ConfigPath path = ConfigPath.ROOT.at("http");
        return path.startWith(Dashboard.builder(admin))
                .set("port", http.port(), Dashboard.Builder::port)
                .set("host", http.host(), Dashboard.Builder::host)
                .set("token", http.token(), (builder, token) -> builder.token(token.reveal()))
                .set("base-path", http.basePath(), Dashboard.Builder::basePath)
                .set("dashboard", http.dashboard(), Dashboard.Builder::pages)
                .result();
    }

    /** Adds the endpoints' pages, if the settings have endpoints and this process has their key. */
    public static Dashboard.Builder withEndpoints(Dashboard.Builder dashboard, RelayConfig config, Outbox outbox) {
        if (config.endpoints() != null) {
            try {
                dashboard.endpoints(outbox, ConfiguredEndpoints.of(config, outbox));
            } catch (ConfigException e) {
                if (!e.secretMissing()) {
                    throw e;
                }
            }
        }
        return dashboard;
    }

    public static Alerts.Builder alerts(AlertsConfig alerts, Admin admin) {
        ConfigPath path = ConfigPath.ROOT.at("alerts");
        return path.startWith(path.required(
                        "webhook",
                        alerts.webhook(),
                        webhook -> path.at("webhook")
                                .required(
                                        "url",
                                        webhook.url(),
                                        url -> Alerts.builder(admin).webhook(url.httpUrl()))))
                .set("max-lag", alerts.maxLag(), Alerts.Builder::maxLag)
                .set("max-dead", alerts.maxDead(), (builder, dead) -> builder.maxDead(dead))
                .result();
    }
}
