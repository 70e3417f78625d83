package dev.afterword.chaos;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Faults that the checker must catch: one message is dropped, and one is held back until the next of its key. */
final class Plants {
    private boolean toDrop;
    private boolean toHold;
    private @Nullable Arrival held;

    Plants(boolean planted) {
        toDrop = planted;
        toHold = planted;
    }

    /** What the consumer acts on when this arrives. */
    synchronized List<Arrival> instead(Arrival arrival) {
        String key = arrival.event().key();
        if (toDrop && key == null) {
            toDrop = false;
            return List.of();
        }
        if (toHold && key != null) {
            toHold = false;
            held = arrival;
            return List.of();
        }
        if (held != null && Objects.equals(held.event().key(), key)) {
            var swapped = List.of(arrival, held);
            held = null;
            return swapped;
        }
        return List.of(arrival);
    }
}
