package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import dev.afterword.dashboard.Dashboard;
import io.javalin.http.NotFoundResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays and discards under way. They outlive their request, since a slow one can take hours. */
final class Tasks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dashboard.class);
    private static final int AT_ONCE = 4;
    private static final int REMEMBERED = 100;
    private static final Duration SHORT_WAIT = Duration.ofSeconds(1);

    private final Map<String, Task> tasks = new LinkedHashMap<>();

    /** One replay or discard. */
    static final class Task {
        final DeadLetters.Deed deed;
        final Thread thread;
        volatile long done;
        volatile Admin.@Nullable Result result;
        volatile @Nullable String error;

        Task(DeadLetters.Deed deed, Function<LongConsumer, Admin.Result> work) {
            this.deed = deed;
            thread = new Thread(() -> run(work), "afterword-dashboard-task");
            thread.setDaemon(true);
        }

        private void run(Function<LongConsumer, Admin.Result> work) {
            try {
                result = work.apply(count -> done = count);
            } catch (RuntimeException | Error e) {
                error = Objects.requireNonNullElse(e.getMessage(), e.toString());
                LOG.warn("{} stopped after {} messages: {}", deed.verb, done, error);
            }
        }
    }

    /** Starts the work, waits a moment in case it is short, and returns the task's id. */
    String start(DeadLetters.Deed deed, Function<LongConsumer, Admin.Result> work) {
        String id = UUID.randomUUID().toString();
        var task = new Task(deed, work);
        add(id, task);
        try {
            task.thread.join(SHORT_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return id;
    }

    private synchronized void add(String id, Task task) {
        if (tasks.values().stream().filter(other -> other.thread.isAlive()).count() >= AT_ONCE) {
            throw new IllegalArgumentException(
                    AT_ONCE + " replays or discards are under way already. Wait for one to end.");
        }
        tasks.values().removeIf(other -> tasks.size() >= REMEMBERED && !other.thread.isAlive());
        tasks.put(id, task);
        task.thread.start();
    }

    void show(Request request) {
        Task task = find(request);
        request.render("task", Map.of("task", task, "running", task.thread.isAlive()));
    }

    void stop(Request request) {
        find(request).thread.interrupt();
        request.redirect("/tasks/" + request.context().pathParam("id"));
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
