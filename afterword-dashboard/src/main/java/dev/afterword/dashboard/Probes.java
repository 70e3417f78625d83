package dev.afterword.dashboard;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What machines ask with no token. No error text is shown, as it can name hosts and roles. */
record Probes(
        Admin admin,
        @Nullable Supplier<Relay.Health> relay,
        @Nullable Supplier<String> metrics) {

    void addTo(RoutesConfig routes) {
        routes.get("/health", this::ready);
        routes.get("/health/ready", this::ready);
        routes.get(
                "/health/live",
                context -> answer(context, relay == null || relay.get().running(), ""));
        if (metrics != null) {
            routes.get(
                    "/metrics",
                    context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                            .result(metrics.get()));
        }
    }

    private void ready(Context context) {
        Relay.Health health = relay == null ? null : relay.get();
        boolean database = health == null ? databaseAnswers() : health.databaseProblem() == null;
        answer(
                context,
                health == null ? database : health.ready(),
                ",\"database\":" + word(database)
                        + (health == null
                                ? ""
                                : ",\"openBreakers\":" + health.openBreakers().size()));
    }

    private boolean databaseAnswers() {
        try {
            admin.monitor().firingAlerts();
            return true;
        } catch (AfterwordException e) {
            return false;
        }
    }

    private static void answer(Context context, boolean up, String more) {
        context.status(up ? 200 : 503).contentType("application/json").result("{\"status\":" + word(up) + more + "}\n");
    }

    private static String word(boolean up) {
        return up ? "\"up\"" : "\"down\"";
    }
}
