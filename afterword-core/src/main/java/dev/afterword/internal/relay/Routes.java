package dev.afterword.internal.relay;

import dev.afterword.internal.RoutePatterns;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The routes of a relay, and a runner for each queue that they serve. */
final class Routes {
    private final Context context;
    private final Map<String, OpenRoute> routes = new HashMap<>();
    private final Map<String, QueueRunner> byQueue = new TreeMap<>();
    private volatile List<QueueRunner> runners = List.of();

    Routes(Context context) {
        this.context = context;
    }

    /** Runners that have been told to stop, and routes to close once they have. */
    record Retired(List<QueueRunner> runners, List<OpenRoute> routes) {}

    List<QueueRunner> runners() {
        return runners;
    }

    synchronized List<OpenRoute> all() {
        return List.copyOf(routes.values());
    }

    synchronized boolean hasPatterns() {
        return routes.keySet().stream().anyMatch(RoutePatterns::isPattern);
    }

    synchronized Retired put(OpenRoute route) {
        OpenRoute replaced = routes.put(route.name(), route);
        Retired retired = reassign(Stream.ofNullable(replaced).toList());
        if (!RoutePatterns.isPattern(route.name())) {
            serve(List.of(route.name()));
        }
        return retired;
    }

    synchronized Retired remove(String name) {
        return reassign(Stream.ofNullable(routes.remove(name)).toList());
    }

    synchronized Retired clear() {
        List<OpenRoute> all = all();
        routes.clear();
        return reassign(all);
    }

    /** Starts a runner for each of these queues that has a route and no runner yet, and says whether it started any. */
    synchronized boolean serve(Collection<String> queues) {
        int before = byQueue.size();
        for (String queue : queues) {
            if (!byQueue.containsKey(queue)) {
                routeOf(queue).ifPresent(route -> byQueue.put(queue, new QueueRunner(queue, route, context)));
            }
        }
        runners = List.copyOf(byQueue.values());
        return byQueue.size() > before;
    }

    private Retired reassign(List<OpenRoute> gone) {
        List<QueueRunner> outdated = runners.stream()
                .filter(runner -> !routeOf(runner.queue()).equals(Optional.of(runner.route())))
                .toList();
        for (QueueRunner runner : outdated) {
            runner.stop();
            byQueue.remove(runner.queue());
        }
        serve(outdated.stream().map(QueueRunner::queue).toList());
        return new Retired(outdated, gone);
    }

    private Optional<OpenRoute> routeOf(String queue) {
        return RoutePatterns.routeOf(queue, routes.keySet()).map(routes::get);
    }
}
