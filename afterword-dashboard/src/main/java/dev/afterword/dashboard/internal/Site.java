package dev.afterword.dashboard.internal;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import java.util.function.Consumer;

/** Maps the dashboard's paths to its pages, and gives every answer the same security headers and error pages. */
public final class Site implements AutoCloseable {
    static final String HAS_ENDPOINTS = "afterword.endpoints";

    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    private final Admin admin;
    private final String basePath;
    private final Access access;
    private final Tasks tasks = new Tasks();

    /** Every link begins with the base path, which is empty or such as {@code /afterword}. */
    public Site(Admin admin, String token, String basePath) {
        this.admin = admin;
        this.basePath = basePath;
        access = new Access(admin, token);
    }

    /** Serves the pages under this prefix. */
    public void addTo(RoutesConfig routes, String prefix) {
        routes.before(context -> context.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cache-Control", "no-store"));
        routes.get(prefix + "/assets/{name}", new Assets());
        routes.post(prefix + "/sign-in", open(prefix, access::signIn));
        routes.post(prefix + "/sign-out", open(prefix, access::signOut));
        routes.get(prefix.isEmpty() ? "/" : prefix, guarded(prefix, Overview::show));
        routes.get(prefix + "/history", guarded(prefix, Overview::history));
        routes.post(prefix + "/pause", guarded(prefix, Overview::pause));
        routes.post(prefix + "/resume", guarded(prefix, Overview::resume));
        routes.get(prefix + "/dead", guarded(prefix, DeadLetters::list));
        routes.get(prefix + "/failed-jobs", guarded(prefix, DeadLetters::listJobs));
        routes.get(prefix + "/failed-job", guarded(prefix, DeadLetters::showJob));
        routes.get(prefix + "/confirm", guarded(prefix, Changes::confirm));
        routes.post(prefix + "/apply", guarded(prefix, Changes::apply));
        routes.get(prefix + "/tasks/{id}", guarded(prefix, tasks::show));
        routes.post(prefix + "/tasks/{id}", guarded(prefix, tasks::stop));
        routes.get(prefix + "/messages", guarded(prefix, Messages::search));
        routes.get(prefix + "/messages/{id}", guarded(prefix, Messages::show));
        routes.get(prefix + "/activity", guarded(prefix, Activity::list));
        routes.post(prefix + "/activity", guarded(prefix, Activity::stop));
    }

    /** Also serves the pages of customers' endpoints under this prefix. */
    public void addTo(RoutesConfig routes, String prefix, EndpointPages pages) {
        routes.before(context -> context.attribute(HAS_ENDPOINTS, true));
        routes.get(prefix + "/endpoints", guarded(prefix, pages::list));
        routes.post(prefix + "/endpoints", guarded(prefix, pages::add));
        routes.get(prefix + "/endpoint", guarded(prefix, pages::show));
        routes.post(prefix + "/endpoint", guarded(prefix, pages::change));
    }

    private Handler guarded(String prefix, Consumer<Request> page) {
        return open(prefix, request -> access.admit(request).ifPresent(admitted -> serve(admitted, page)));
    }

    private Handler open(String prefix, Consumer<Request> page) {
        return context -> {
            String path = context.path().substring(prefix.length());
            serve(new Request(context, basePath, path.isEmpty() ? "/" : path, admin, tasks, ""), page);
        };
    }

    private static void serve(Request request, Consumer<Request> page) {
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
