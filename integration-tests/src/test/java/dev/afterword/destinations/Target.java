package dev.afterword.destinations;

import static org.awaitility.Awaitility.await;

import dev.afterword.destination.Destination;
import dev.afterword.test.DestinationContract;
import dev.afterword.test.DestinationContract.Arrival;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;

/** The far side of a destination, for one queue. */
interface Target extends DestinationContract.Target {

    /** The same, but quick to notice an outage, at the risk of a repeat on a busy machine. */
    default Destination impatient() {
        return destination();
    }

    default List<UUID> ids() throws Exception {
        return arrivals().stream().map(Arrival::id).toList();
    }

    default void awaitAll(Collection<UUID> expected) {
        await().until(() -> new HashSet<>(ids()).containsAll(expected));
    }
}
