package dev.afterword.internal.relay;

import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.internal.store.SharedState;
import dev.afterword.support.Durations;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a relay shares with the others: pauses, rate limits and its own presence. Without the schema, it acts alone. */
final class Coordination {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final Duration BEAT = Duration.ofSeconds(10);
    private static final Duration ALIVE_FOR = BEAT.multipliedBy(3);

    private final UUID id = UUID.randomUUID();
    private final Context context;
    private final SharedState shared;
    private final Routes routes;
    private final @Nullable String table;
    private final Map<String, Long> ownAllowances = new HashMap<>();
    private volatile boolean installed;
    private long nextBeat = System.nanoTime();

    Coordination(Context context, SharedState shared, Routes routes, @Nullable String table) {
        this.context = context;
        this.shared = shared;
        this.routes = routes;
        this.table = table;
        installed = shared.installed();
    }

    void recordPause(QueueRunner runner) {
        String reason = runner.pauseReason();
        if (reason != null && installed) {
            if (shared.pause(runner.queue(), reason)) {
                LOG.warn("Paused {} until someone resumes it: {}", runner.queue(), reason);
            }
            runner.pauseRecorded();
        }
    }

    Duration book(Permits.Booking booking) {
        if (installed) {
            return shared.reserve(booking.allowance(), booking.spacing(), booking.count());
        }
        long now = System.nanoTime();
        long wait = Math.max(0, ownAllowances.getOrDefault(booking.allowance(), now) - now);
        ownAllowances.put(booking.allowance(), now + wait + booking.spacing().toNanos() * booking.count());
        return Duration.ofNanos(wait);
    }

    /** Says that this relay is alive and what it serves, once that is due again or has changed. */
    void beat() {
        context.heartbeat().await(nextBeat - System.nanoTime());
        nextBeat = System.nanoTime();
        installed = installed || shared.installed();
        if (installed) {
            // The runtime's name is pid@host.
            shared.beat(id, ManagementFactory.getRuntimeMXBean().getName(), ALIVE_FOR, state());
        }
        nextBeat += BEAT.toNanos();
    }

    void leave() {
        if (installed) {
            shared.leave(id);
        }
    }

    Map<String, String> openBreakers() {
        var open = new TreeMap<String, String>();
        for (QueueRunner runner : routes.runners()) {
            String error = runner.breakerError();
            if (error != null) {
                open.put(runner.queue(), error);
            }
        }
        return open;
    }

    private SharedState.RelayState state() {
        var names = new ArrayList<String>();
        var rates = new TreeMap<String, String>();
        for (OpenRoute route : routes.all()) {
            names.add(route.name());
            RateLimit rate = route.options().rate();
            if (rate != null) {
                rates.put(route.name(), rate.attempts() + " in " + Durations.format(rate.period()));
            }
        }
        Duration retention = context.settings().retention();
        return new SharedState.RelayState(
                table, names, rates, openBreakers(), retention == null ? null : retention.toSeconds(), List.of());
    }
}
