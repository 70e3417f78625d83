package dev.afterword;

import java.time.Duration;

/** Sees what a relay does, for metrics and traces. Calls come from many threads; what they throw is logged. */
public interface RelayListener {
    /** Called on the handler's thread before it runs. The result is closed when the handler ends. */
    default AutoCloseable aroundHandler(Message<?> message) {
        return () -> {};
    }

    /** An attempt ended. */
    default void attempted(Message<?> message, Outcome outcome, Duration took) {}

    default void deadLettered(Message<?> message) {}

    default void breakerChanged(String queue, boolean open) {}
}
