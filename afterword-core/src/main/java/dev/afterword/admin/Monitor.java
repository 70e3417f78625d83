package dev.afterword.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what dashboards share in the database: the points of their charts, their alerts, and the sessions that were
 * signed out. Beside a table of your own without Afterword's schema, it keeps them in this process.
 */
public interface Monitor {
    /** Keeps a status for {@link #history}, for a day. */
    void remember(Status status);

    /** Lag and throughput over this span, oldest first: of one queue, or the worst lag and the total of all. */
    List<Sample> history(@Nullable String queue, Duration span);

    /** The alerts of one receiver, which may have any name but the empty one. */
    AlertLog alerts(String receiver);

    /** Remembers that a session was signed out, until the time at which it expires anyway. */
    void endSession(UUID id, Instant expiresAt);

    boolean sessionEnded(UUID id);

    /** Throws unless the database answers and the store is fit for use. */
    void check();

    /** One point of a chart. */
    record Sample(Instant at, Duration lag, double sentPerSecond) {}
}
