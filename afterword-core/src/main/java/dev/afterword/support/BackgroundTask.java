package dev.afterword.support;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Work that runs beside a relay's deliveries, such as capture or pruning. The relay starts and stops it, and shows its
 * problem in its health and its heartbeat, without knowing what it does.
 */
public interface BackgroundTask extends AutoCloseable {
    /** Starts its threads. If this throws, the relay does not start. */
    void start();

    /** Called in place of {@link #start} by a relay that only drains: does on the caller's thread what is due now. */
    default void catchUp() {}

    /** Called before the relay begins to serve a route. If this throws, the route is not added. */
    default void routeAdded(String name) {}

    /** Why it makes no progress, or null while all is well. */
    @Nullable
    Problem problem();

    /** Stops it. It may be called more than once, and without a start. */
    @Override
    void close();

    /**
     * A step that fails or waits.
     *
     * @param step what is held up, such as "claiming" or "pruning"
     * @param error the server's own words, or else what the step waits for
     * @param duration how long this has gone on
     */
    record Problem(String step, String error, Duration duration) {}
}
