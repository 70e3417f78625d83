package dev.afterword.dashboard;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves the health checks and the metrics, which machines ask for with no token. They show no message data. */
record Probes(
        Admin admin,
        @Nullable Supplier<Relay.Health> relay,
        @Nullable Supplier<String> metrics) {

    void addTo(RoutesConfig routes, String prefix) {
        routes.get(prefix + "/health", this::ready);
        routes.get(prefix + "/health/ready", this::ready);
        routes.get(prefix + "/health/live", this::live);
        if (metrics != null) {
            routes.get(
                    prefix + "/metrics",
                    context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                            .result(metrics.get()));
        }
    }

    private void live(Context context) {
        context.result(answer(context, relay == null || relay.get().running()) + "\n");
    }

    private void ready(Context context) {
        Relay.Health health = relay == null ? null : relay.get();
        String problem = health == null ? databaseProblem() : health.databaseProblem();
        ObjectNode body = answer(context, health == null ? problem == null : health.ready())
                .put("database", word(problem == null));
        if (health != null) {
            body.put("openBreakers", health.openBreakers().size());
            problem = problem == null ? health.captureProblem() : problem;
        }
        context.result((problem == null ? body : body.put("problem", problem)) + "\n");
    }

    private @Nullable String databaseProblem() {
        try {
            admin.monitor().check();
            return null;
        } catch (AfterwordException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private static ObjectNode answer(Context context, boolean up) {
        context.status(up ? 200 : 503).contentType("application/json");
        return JsonNodeFactory.instance.objectNode().put("status", word(up));
    }

    private static String word(boolean up) {
        return up ? "up" : "down";
    }
}
