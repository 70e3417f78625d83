package dev.afterword.internal;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Which route serves a queue. In a route's name, {@code *} stands for any text. */
public final class RoutePatterns {
    /** Doctor sends its test message through this queue. No pattern matches it, so it reaches no user's destination. */
    public static final String DOCTORS_QUEUE = "afterword-doctor";

    private RoutePatterns() {}

    public static boolean isPattern(String route) {
        return route.indexOf('*') >= 0;
    }

    /** The queue's own route, or else the longest pattern that matches it. */
    public static Optional<String> routeOf(String queue, Collection<String> routes) {
        if (routes.contains(queue)) {
            return Optional.of(queue);
        }
        return routes.stream()
                .filter(route -> isPattern(route) && matches(route, queue) && !queue.equals(DOCTORS_QUEUE))
                .max(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    }

    private static boolean matches(String pattern, String queue) {
        String[] parts = pattern.split("\\*", -1);
        if (!queue.startsWith(parts[0])) {
            return false;
        }
        int at = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            at = queue.indexOf(parts[i], at);
            if (at < 0) {
                return false;
            }
            at += parts[i].length();
        }
        return queue.substring(at).endsWith(parts[parts.length - 1]);
    }
}
