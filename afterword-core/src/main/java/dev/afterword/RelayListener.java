package dev.afterword;

import java.time.Duration;

/** Sees what a relay does, for metrics and traces. Calls come from many threads; what they throw is logged. */
public interface RelayListener {
    /** Called on the handler's thread before it runs. The result is closed when the handler ends. */
    default AutoCloseable aroundHandler(Message<?> message) {
        return () -> {};
    }

    /**
     * Called on the thread that is about to hand this message to its destination or handler, so that its trace context
     * can be made current. The result is closed on the same thread, perhaps before the attempt has an outcome.
     */
    default AutoCloseable aroundSend(Message<?> message) {
        return () -> {};
    }

    /** An attempt ended. */
    default void attempted(Message<?> message, Outcome outcome, Duration took) {}

    default void deadLettered(Message<?> message) {}

    default void breakerChanged(String queue, boolean open) {}
}
