package dev.afterword.internal.relay;

import dev.afterword.RouteOptions;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Sender;
import java.util.Objects;

/** A route whose destination is open, with the route's options laid over the sender's own capacity. */
public final class OpenRoute {
    private final String name;
    private final Sender sender;
    private final RouteOptions options;
    private final Capacity capacity;

    public OpenRoute(String name, Sender sender, RouteOptions options) {
        this.name = name;
        this.sender = sender;
        this.options = options;
        Capacity own = sender.capacity();
        // A sender that takes one message at a time would only queue up a batch behind one deadline.
        int batchSize = own.batchSize() == 1 ? 1 : Objects.requireNonNullElse(options.batchSize(), own.batchSize());
        capacity = new Capacity(
                Objects.requireNonNullElse(options.concurrency(), Math.max(own.concurrency(), batchSize)),
                batchSize,
                own.threads(),
                Objects.requireNonNullElse(options.timeout(), own.timeout()));
    }

    String name() {
        return name;
    }

    Sender sender() {
        return sender;
    }

    RouteOptions options() {
        return options;
    }

    Capacity capacity() {
        return capacity;
    }
}
