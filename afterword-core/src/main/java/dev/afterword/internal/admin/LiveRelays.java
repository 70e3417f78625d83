package dev.afterword.internal.admin;

import dev.afterword.admin.Status;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.store.SharedState;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Answers questions about a queue from what the live relays last reported, and from the list of pauses. */
record LiveRelays(boolean known, List<SharedState.LiveRelay> relays, Map<String, SharedState.Pause> pauses) {

    /** The queues that are paused or that a relay names. */
    Stream<String> queues() {
        Stream<String> routed = states().flatMap(state -> state.routes().stream());
        return Stream.concat(pauses.keySet().stream(), routed.filter(route -> !RoutePatterns.isPattern(route)));
    }

    List<Status.Problem> problems() {
        return relays.stream()
                .flatMap(relay -> relay.state().problems().stream()
                        .map(problem ->
                                new Status.Problem(relay.name(), problem.step(), problem.error(), problem.duration())))
                .toList();
    }

    boolean serves(String queue) {
        return !known || serving(queue).findAny().isPresent();
    }

    Optional<String> breaker(String queue) {
        return states().flatMap(state -> Stream.ofNullable(state.breakers().get(queue)))
                .findFirst();
    }

    Optional<String> rate(String queue) {
        return states().flatMap(state -> RoutePatterns.routeOf(queue, state.routes()).map(state.rates()::get).stream())
                .findFirst();
    }

    /** The longest that a live relay which serves this queue wants its sent messages kept; zero if there is none. */
    Duration retention(String queue) {
        return serving(queue)
                .map(SharedState.RelayState::retentionSeconds)
                .map(seconds -> seconds == null ? Limits.LONGEST : Duration.ofSeconds(seconds))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Of the relays that prune. */
    Optional<Duration> longestRetention() {
        return states().flatMap(state -> Stream.ofNullable(state.retentionSeconds()))
                .max(Comparator.naturalOrder())
                .map(Duration::ofSeconds);
    }

    private Stream<SharedState.RelayState> serving(String queue) {
        return states().filter(
                        state -> RoutePatterns.routeOf(queue, state.routes()).isPresent());
    }

    private Stream<SharedState.RelayState> states() {
        return relays.stream().map(SharedState.LiveRelay::state);
    }
}
