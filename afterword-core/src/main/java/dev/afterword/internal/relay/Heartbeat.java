package dev.afterword.internal.relay;

import dev.afterword.RateLimit;
import dev.afterword.internal.store.SharedState;
import dev.afterword.support.BackgroundTask;
import dev.afterword.support.Durations;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells the database that this relay is alive, what it serves and what holds it up, so that status, the doctor and the
 * dashboard can show that from any process.
 */
final class Heartbeat {
    private static final Duration INTERVAL = Duration.ofSeconds(10);
    private static final Duration ALIVE_FOR = INTERVAL.multipliedBy(3);

    private final UUID id = UUID.randomUUID();
    private final Context context;
    private final SharedState shared;
    private final Routes routes;
    private final @Nullable String table;
    private List<Object> lastSummary = List.of();
    private long nextAt;
    private volatile boolean announced;

    Heartbeat(Context context, SharedState shared, Routes routes, @Nullable String table) {
        this.context = context;
        this.shared = shared;
        this.routes = routes;
        this.table = table;
    }

    /** Writes the heartbeat if it is due, or if what it says has changed. */
    void beat(List<BackgroundTask.Problem> problems) {
        Map<String, String> breakers = routes.openBreakers();
        List<Object> summary = List.of(
                routes.version(),
                breakers.keySet(),
                problems.stream().map(BackgroundTask.Problem::step).toList());
        if (summary.equals(lastSummary) && context.now() - nextAt < 0) {
            return;
        }
        var rates = new TreeMap<String, String>();
        for (OpenRoute route : routes.all()) {
            RateLimit rate = route.options().rate();
            if (rate != null) {
                rates.put(route.name(), rate.attempts() + " in " + Durations.format(rate.period()));
            }
        }
        Duration retention = context.settings().retention();
        var state = new SharedState.RelayState(
                table, routes.names(), rates, breakers, retention == null ? null : retention.toSeconds(), problems);
        // The runtime's name is pid@host.
        shared.beat(id, ManagementFactory.getRuntimeMXBean().getName(), ALIVE_FOR, state);
        announced = true;
        lastSummary = summary;
        nextAt = context.now() + INTERVAL.toNanos();
    }

    void leave() {
        if (announced) {
            shared.leave(id);
        }
    }
}
