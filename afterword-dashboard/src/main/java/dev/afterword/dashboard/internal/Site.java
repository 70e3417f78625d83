package dev.afterword.dashboard.internal;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import java.util.Map;
import java.util.function.Consumer;

/** The dashboard's paths, and what every answer has in common. */
public final class Site implements AutoCloseable {
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    private final Admin admin;
    private final Access access;
    private final Tasks tasks = new Tasks();

    public Site(Admin admin, String token) {
        this.admin = admin;
        access = new Access(token);
    }

    public void addTo(RoutesConfig routes) {
        routes.before(context -> context.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cache-Control", "no-store"));
        routes.get("/assets/{name}", new Assets());
        routes.post("/sign-in", access::signIn);
        routes.post("/sign-out", page(request -> access.signOut(request.context())));
        routes.get("/", page(Overview::show));
        routes.get("/history", page(Overview::history));
        routes.post("/pause", page(request -> Overview.pause(request, true)));
        routes.post("/resume", page(request -> Overview.pause(request, false)));
        routes.get("/dead", page(DeadLetters::list));
        routes.get("/confirm", page(DeadLetters::confirm));
        routes.post("/apply", page(request -> DeadLetters.apply(request, tasks)));
        routes.get("/tasks/{id}", page(tasks::show));
        routes.post("/tasks/{id}", page(tasks::stop));
        routes.get("/messages", page(Messages::search));
        routes.get("/messages/{id}", page(Messages::show));
        routes.get(
                "/activity",
                page(request -> request.render(
                        "activity", Map.of("actions", request.admin().actions(200)))));
    }

    private Handler page(Consumer<Request> page) {
        return context -> access.admit(context).ifPresent(operator -> serve(context, operator, page));
    }

    private void serve(Context context, String operator, Consumer<Request> page) {
        var request = new Request(context, admin.as(operator), access.csrfToken());
        try {
            page.accept(request);
        } catch (IllegalArgumentException e) {
            request.fail(400, "That request cannot be met", e);
        } catch (HttpResponseException e) {
            request.fail(e.getStatus(), "Not found", e);
        } catch (AfterwordException e) {
            request.fail(503, "The outbox cannot answer this", e);
        }
    }

    @Override
    public void close() {
        tasks.close();
    }
}
