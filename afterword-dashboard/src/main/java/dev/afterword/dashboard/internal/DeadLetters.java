package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import dev.afterword.admin.FailedJobs;
import dev.afterword.admin.Selection;
import io.javalin.http.NotFoundResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Lists what has failed for good: the outbox's dead letters, and the jobs that failed behind a destination. */
final class DeadLetters {
    static final int PAGE = 50;

    private static final FailedJobs NO_JOBS = new FailedJobs(List.of(), 0, List.of(), 0, Map.of());

    private DeadLetters() {}

    static void list(Request request) {
        Admin admin = request.admin();
        Selection selection = Selections.filter(request, Selection.Kind.DEAD);
        String after = request.field("after");
        // "Replay all" reaches failed jobs only where the filter does not ask for what only a message has.
        boolean reachesJobs = selection.cause() == null && selection.tenant() == null;
        request.render(
                "dead",
                Map.of(
                        "selection",
                        selection,
                        "page",
                        admin.dead(selection, after, PAGE),
                        "causes",
                        after == null ? admin.causes(selection) : List.of(),
                        "jobs",
                        reachesJobs && after == null
                                ? admin.failedJobs(Selections.filter(request, Selection.Kind.FAILED_JOBS), 0, 1)
                                : NO_JOBS));
    }

    static void listJobs(Request request) {
        Selection selection = Selections.filter(request, Selection.Kind.FAILED_JOBS);
        int offset = (int) request.number("from", 0, 1_000_000_000);
        request.render(
                "jobs",
                Map.of(
                        "selection", selection,
                        "offset", offset,
                        "jobs", request.admin().failedJobs(selection, offset, PAGE)));
    }

    static void showJob(Request request) {
        String queue = Objects.requireNonNullElse(request.field("queue"), "");
        String id = Objects.requireNonNullElse(request.field("id"), "");
        var job = request.admin()
                .failedJob(queue, id)
                .orElseThrow(() -> new NotFoundResponse("There is no failed job " + id + " behind " + queue
                        + ". It may have been replayed or discarded."));
        request.render("job", Map.of("queue", queue, "job", job));
    }
}
