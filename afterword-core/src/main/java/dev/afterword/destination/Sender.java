package dev.afterword.destination;

import dev.afterword.Outcome;
import java.util.List;
import java.util.Optional;

/** An open destination, which holds the connections and sends messages. The relay calls it from several threads. */
public interface Sender extends AutoCloseable {
    /**
     * Sends the batch, and completes each delivery, now or later and from any thread. It runs on one of the relay's
     * threads and may block; it is interrupted at the deadline. A throw completes the rest with {@link Outcome#of}.
     *
     * <p>A batch is of one queue. Two messages of one key are never in flight together.
     */
    void send(List<Delivery> batch) throws Exception;

    /** How much this sender takes on at once. The route's options override it. */
    default Capacity capacity() {
        return Capacity.ONE_BY_ONE;
    }

    /** Throws unless the destination of this queue can be reached. It sends no message. */
    default void probe(String queue) throws Exception {}

    /** The queue behind this destination, where messages can still wait or fail after they were delivered. */
    default Optional<Downstream> downstream(String queue) {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
