package dev.afterword.internal.admin;

import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.store.SharedState;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The live relays and the pauses at one moment, and what they mean for a queue. */
record Fleet(boolean known, List<SharedState.LiveRelay> relays, Map<String, SharedState.Pause> pauses) {

    /** The queues that are paused or that a relay names. */
    Stream<String> queues() {
        Stream<String> routed = states().flatMap(state -> state.routes().stream());
        return Stream.concat(pauses.keySet().stream(), routed.filter(route -> !RoutePatterns.isPattern(route)));
    }

    boolean serves(String queue) {
        return !known
                || states().anyMatch(state ->
                        RoutePatterns.routeOf(queue, state.routes()).isPresent());
    }

    Optional<String> breaker(String queue) {
        return states().flatMap(state -> Stream.ofNullable(state.breakers().get(queue)))
                .findFirst();
    }

    Optional<String> rate(String queue) {
        return states().flatMap(state -> RoutePatterns.routeOf(queue, state.routes()).map(state.rates()::get).stream())
                .findFirst();
    }

    /** The shortest retention of any relay that prunes, which is the one in effect. */
    Optional<Duration> retention() {
        return states().flatMap(state -> Stream.ofNullable(state.retentionSeconds()))
                .min(Comparator.naturalOrder())
                .map(Duration::ofSeconds);
    }

    private Stream<SharedState.RelayState> states() {
        return relays.stream().map(SharedState.LiveRelay::state);
    }
}
