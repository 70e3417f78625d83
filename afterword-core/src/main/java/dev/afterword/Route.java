package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.internal.relay.Handlers;
import dev.afterword.internal.relay.OpenRoute;
import java.util.function.Function;

/** A queue, or a pattern such as {@code partner.*}, and where a relay sends its messages. Immutable. */
public final class Route {
    private final String name;
    private final Function<Handlers, Sender> opener;
    private final RouteOptions options;

    private Route(String name, Function<Handlers, Sender> opener, RouteOptions options) {
        this.name = name;
        this.opener = opener;
        this.options = requireNonNull(options, "The options are null");
    }

    public static <T> Route to(OutboxQueue<T> queue, Handler<T> handler) {
        requireNonNull(handler, "The handler is null");
        return new Route(queue.name(), handlers -> handlers.single(queue.type(), handler), RouteOptions.DEFAULT);
    }

    public static Route to(OutboxQueue<?> queue, Destination destination) {
        requireNonNull(destination, "The destination is null");
        return new Route(queue.name(), handlers -> destination.open(), RouteOptions.DEFAULT);
    }

    /** Runs a job definition on its queue, in this process. */
    public static Route to(Job<?> job) {
        return new Route(job.queue().name(), handlers -> handlers.job(job), RouteOptions.DEFAULT);
    }

    /** Hands over what is waiting, up to the batch size; it never waits for a batch to fill. */
    public static <T> Route inBatches(OutboxQueue<T> queue, BatchHandler<T> handler) {
        requireNonNull(handler, "The handler is null");
        return new Route(queue.name(), handlers -> handlers.batch(queue.type(), handler), RouteOptions.DEFAULT);
    }

    public Route with(RouteOptions value) {
        return new Route(name, opener, value);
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
