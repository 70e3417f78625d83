package dev.afterword.internal.capture;

import java.sql.SQLException;
import java.time.Duration;

/** One way of taking rows in: from the WAL, or by polling. After any failure it is dropped, and a new one is made. */
interface Session {
    /**
     * Appends the rows that are at hand, and returns how long to wait before the next step.
     *
     * @param ready is run once no new row can be missed
     */
    Duration step(Runnable ready) throws SQLException;

    /** Whether it has appended what there was when it began, or leaves that to another relay. */
    boolean hasCaughtUp();
}
