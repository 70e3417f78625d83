package dev.afterword.internal.relay;

import dev.afterword.internal.RoutePatterns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The routes of a relay, and a runner for each of their queues that has work. Runners of idle queues are dropped, and
 * made again when the store names their queue, so that a relay can serve any number of queues. Thread-safe.
 */
final class Routes {
    /** This many runners stay even when idle, which saves their next message a round trip. */
    static final int RUNNERS_KEPT = 64;

    private static final long IDLE_AFTER = Duration.ofSeconds(1).toNanos();

    private final Context context;
    private final Map<String, OpenRoute> routes = new HashMap<>();
    private final Set<String> patterns = new HashSet<>();
    private final Map<String, QueueRunner> runners = new LinkedHashMap<>();
    private int version;
    private boolean changed;

    Routes(Context context) {
        this.context = context;
    }

    /** Runners that are to be stopped, and routes to close once they have. */
    record Retired(List<QueueRunner> runners, List<OpenRoute> routes) {}

    /** Returns a copy, which the caller may change. */
    synchronized List<QueueRunner> runners() {
        return new ArrayList<>(runners.values());
    }

    synchronized List<OpenRoute> all() {
        return List.copyOf(routes.values());
    }

    synchronized List<String> names() {
        return List.copyOf(routes.keySet());
    }

    /** Grows whenever a route is added or removed. */
    synchronized int version() {
        return version;
    }

    /** Returns true once after the routes have changed. */
    synchronized boolean takeChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    /** Whether a queue that it serves may be without a runner. */
    synchronized boolean needsDiscovery() {
        return !patterns.isEmpty() || runners.size() < routes.size();
    }

    Map<String, String> openBreakers() {
        var open = new TreeMap<String, String>();
        for (QueueRunner runner : runners()) {
            String error = runner.breakerError();
            if (error != null) {
                open.put(runner.queue(), error);
            }
        }
        return open;
    }

    synchronized Retired put(OpenRoute route) {
        OpenRoute replaced = routes.put(route.name(), route);
        if (RoutePatterns.isPattern(route.name())) {
            patterns.add(route.name());
        }
        Retired retired = reassign(route.name(), replaced);
        if (!patterns.contains(route.name()) && runners.size() < RUNNERS_KEPT) {
            serve(List.of(route.name()));
        }
        return retired;
    }

    synchronized Retired remove(String name) {
        patterns.remove(name);
        return reassign(name, routes.remove(name));
    }

    synchronized Retired clear() {
        var retired = new Retired(runners(), all());
        routes.clear();
        patterns.clear();
        runners.clear();
        return retired;
    }

    /** Makes a runner for each of these queues that has a route and no runner, and returns whether it made any. */
    synchronized boolean serve(Collection<String> queues) {
        int before = runners.size();
        for (String queue : queues) {
            OpenRoute route = runners.containsKey(queue) ? null : routeOf(queue);
            if (route != null) {
                runners.put(queue, new QueueRunner(queue, route, context));
            }
        }
        return runners.size() > before;
    }

    /** Only the claiming thread may call this, or a dropped runner could still be given a claim. */
    synchronized void forgetIdleQueues() {
        if (runners.size() > RUNNERS_KEPT) {
            Map<String, Long> idleFor = runners.values().stream()
                    .collect(Collectors.toMap(QueueRunner::queue, runner -> runner.ask(QueueState::idleFor)));
            idleFor.entrySet().stream()
                    .sorted(Map.Entry.comparingByValue())
                    .skip(RUNNERS_KEPT)
                    .filter(queue -> queue.getValue() > IDLE_AFTER)
                    .forEach(queue -> runners.remove(queue.getKey()));
        }
    }

    /** Gives a new runner to each queue whose route has changed along with the route of this name. */
    private Retired reassign(String name, @Nullable OpenRoute gone) {
        version++;
        changed = true;
        Stream<QueueRunner> affected =
                RoutePatterns.isPattern(name) ? runners.values().stream() : Stream.ofNullable(runners.get(name));
        List<QueueRunner> outdated = affected.filter(runner -> routeOf(runner.queue()) != runner.route())
                .toList();
        outdated.forEach(runner -> runners.remove(runner.queue()));
        serve(outdated.stream().map(QueueRunner::queue).toList());
        return new Retired(outdated, Stream.ofNullable(gone).toList());
    }

    private @Nullable OpenRoute routeOf(String queue) {
        OpenRoute own = routes.get(queue);
        return own != null
                ? own
                : RoutePatterns.routeOf(queue, patterns).map(routes::get).orElse(null);
    }
}
