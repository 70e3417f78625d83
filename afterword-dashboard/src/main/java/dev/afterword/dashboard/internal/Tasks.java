package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import dev.afterword.dashboard.Dashboard;
import io.javalin.http.NotFoundResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each confirmed change on a thread of its own, as a slow replay can take hours and must outlive its request. It
 * remembers the last hundred, so that their results can be shown and a form that is sent again does nothing more.
 */
final class Tasks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dashboard.class);
    private static final int AT_ONCE = 4;
    private static final int REMEMBERED = 100;
    private static final Duration SHORT_WAIT = Duration.ofSeconds(1);

    private final Map<String, Task> tasks = new LinkedHashMap<>();

    /** One change, running or ended. */
    static final class Task {
        final String path;
        final Changes.Change change;
        final String back;
        final Thread thread;
        volatile long done;
        volatile Admin.@Nullable Result result;
        volatile @Nullable String error;

        Task(UUID id, Changes.Change change, String back, Function<LongConsumer, Admin.Result> work) {
            path = "/tasks/" + id;
            this.change = change;
            this.back = back;
            thread = new Thread(() -> run(work), "afterword-dashboard-task");
            thread.setDaemon(true);
        }

        private void run(Function<LongConsumer, Admin.Result> work) {
            try {
                result = work.apply(count -> done = count);
            } catch (RuntimeException | Error e) {
                error = Objects.requireNonNullElse(e.getMessage(), e.toString());
                LOG.warn("{} stopped after {} messages: {}", change.verb, done, error);
            }
        }
    }

    /** Starts the work unless a task has this id already, and waits a moment in case it is short. */
    void start(UUID id, Changes.Change change, String back, Function<LongConsumer, Admin.Result> work) {
        awaitBriefly(add(id.toString(), new Task(id, change, back, work)));
    }

    synchronized List<Task> running() {
        return tasks.values().stream().filter(task -> task.thread.isAlive()).toList();
    }

    private static void awaitBriefly(Task task) {
        try {
            task.thread.join(SHORT_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized Task add(String id, Task task) {
        Task earlier = tasks.get(id);
        if (earlier != null) {
            return earlier;
        }
        if (running().size() >= AT_ONCE) {
            throw new IllegalArgumentException(AT_ONCE + " changes are under way already. Wait for one to end.");
        }
        tasks.values().removeIf(other -> tasks.size() >= REMEMBERED && !other.thread.isAlive());
        tasks.put(id, task);
        task.thread.start();
        return task;
    }

    void show(Request request) {
        Task task = find(request);
        request.render("task", Map.of("task", task, "running", task.thread.isAlive()));
    }

    void stop(Request request) {
        Task task = find(request);
        task.thread.interrupt();
        awaitBriefly(task);
        request.redirect(task.path);
    }

    private synchronized Task find(Request request) {
        Task task = tasks.get(request.context().pathParam("id"));
        if (task == null) {
            throw new NotFoundResponse("This instance does not know that task. Activity shows how far it got.");
        }
        return task;
    }

    @Override
    public synchronized void close() {
        tasks.values().forEach(task -> task.thread.interrupt());
    }
}
