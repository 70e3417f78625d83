package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.relay.Handlers;
import dev.afterword.internal.relay.OpenRoute;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A queue, or a pattern such as {@code partner.*}, and where a relay sends its messages. Immutable. */
public final class Route {
    private final String name;
    private final Function<Handlers, Sender> opener;
    private final RouteOptions options;
    private final List<String> topics;

    private Route(String name, Function<Handlers, Sender> opener, RouteOptions options, List<String> topics) {
        this.name = name;
        this.opener = opener;
        this.options = requireNonNull(options, "The options are null");
        this.topics = topics;
    }

    public static <T> Route to(OutboxQueue<T> queue, Handler<T> handler) {
        requireNonNull(handler, "The handler is null");
        return new Route(
                queue.name(), handlers -> handlers.single(queue.type(), handler), RouteOptions.DEFAULT, List.of());
    }

    public static Route to(OutboxQueue<?> queue, Destination destination) {
        requireNonNull(destination, "The destination is null");
        return new Route(queue.name(), handlers -> destination.open(), RouteOptions.DEFAULT, List.of());
    }

    /** Runs a job definition on its queue, in this process. */
    public static Route to(Job<?> job) {
        return new Route(job.queue().name(), handlers -> handlers.job(job), RouteOptions.DEFAULT, List.of());
    }

    /** Hands over what is waiting, up to the batch size; it never waits for a batch to fill. */
    public static <T> Route inBatches(OutboxQueue<T> queue, BatchHandler<T> handler) {
        requireNonNull(handler, "The handler is null");
        return new Route(
                queue.name(), handlers -> handlers.batch(queue.type(), handler), RouteOptions.DEFAULT, List.of());
    }

    public Route with(RouteOptions value) {
        return new Route(name, opener, value, topics);
    }

    /**
     * Also subscribes the queue to these topics or patterns, such as {@code order.*}, when a relay takes the route on.
     * The subscriptions are stored, and last until {@link Outbox#unsubscribe}, whether or not a relay runs.
     */
    public Route subscribedTo(String... patterns) {
        if (patterns.length > 0 && RoutePatterns.isPattern(name)) {
            throw new IllegalArgumentException(
                    "Only a queue can subscribe to topics, but the route " + name + " is a pattern");
        }
        Stream<String> checked = Stream.of(patterns)
                .map(pattern -> Subscription.of(name, pattern).pattern());
        return new Route(
                name,
                opener,
                options,
                Stream.concat(topics.stream(), checked).distinct().toList());
    }

    /** The topics and patterns that it subscribes to. */
    public List<String> topics() {
        return topics;
    }

    public String name() {
        return name;
    }

    public RouteOptions options() {
        return options;
    }

    OpenRoute open(Handlers handlers) {
        return new OpenRoute(name, opener.apply(handlers), options);
    }
}
