package dev.afterword.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the history of lag and the state of alerts in the database, so that several dashboards show the same charts
 * and announce each alert once. Beside a table of your own without Afterword's schema, it keeps them in this process.
 */
public interface Monitor {
    /** Keeps a status for {@link #history}, for a day. */
    void remember(Status status);

    /** Lag and throughput over this span, oldest first: of one queue, or the worst lag and the total of all. */
    List<Sample> history(@Nullable String queue, Duration span);

    /**
     * Runs the notification if this alert has just begun or stopped firing, in one process of all that report it, and
     * returns whether it did. If the notification throws, the change is still to be announced.
     */
    boolean alert(String name, boolean firing, Runnable notification);

    /** The alerts that were last announced as firing. */
    Set<String> firingAlerts();

    /** One point of a chart. */
    record Sample(Instant at, Duration lag, double sentPerSecond) {}
}
