package dev.afterword.destinations;

import static org.awaitility.Awaitility.await;

import dev.afterword.destination.Destination;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;

/** The far side of a destination, for one queue. */
interface Target extends AutoCloseable {
    record Arrival(UUID id, String payload) {}

    Destination destination();

    /** The same, but quick to notice an outage, at the risk of a repeat on a busy machine. */
    default Destination impatient() {
        return destination();
    }

    /** All that has arrived so far, in the order in which a consumer sees it. */
    List<Arrival> arrivals() throws Exception;

    /** Makes it unreachable, and drops its connections. */
    void cut() throws Exception;

    void restore() throws Exception;

    default List<UUID> ids() throws Exception {
        return arrivals().stream().map(Arrival::id).toList();
    }

    default void awaitAll(Collection<UUID> expected) {
        await().until(() -> new HashSet<>(ids()).containsAll(expected));
    }
}
