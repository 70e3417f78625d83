package dev.afterword.destination;

import dev.afterword.AfterwordException;

/** Where a queue's messages go. An immutable description: it holds no connection or thread until it is opened. */
@FunctionalInterface
public interface Destination {
    /**
     * Called once for each route. An outage must not fail this: report it from {@link Sender#send}.
     *
     * @throws AfterwordException if the destination is set up in a way that could lose messages
     */
    Sender open();
}
