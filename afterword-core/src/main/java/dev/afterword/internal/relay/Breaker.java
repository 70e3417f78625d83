package dev.afterword.internal.relay;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A queue's circuit breaker. It is open while the destination is unreachable, so that an outage spends no attempts.
 * Meanwhile one message at a time is sent as a probe, at a growing and capped interval.
 */
final class Breaker {
    private static final long FIRST_INTERVAL = Duration.ofMillis(250).toNanos();
    private static final long LONGEST_INTERVAL = Duration.ofSeconds(10).toNanos();

    private final long longestInterval;
    private final Duration schedule;
    private @Nullable String error;
    private long outageBeganAt;
    private long lastFailedAt;
    private long interval;
    private long probeAt;
    private boolean probing;
    private boolean mayExpire;
    private boolean startUnrecorded;
    private boolean endUnrecorded;
    /** False until the first answer, since the database may hold an outage from before this relay started. */
    private boolean knownReachable;

    Breaker(RetryPolicy retry) {
        longestInterval = Math.min(LONGEST_INTERVAL, TimeUnit.NANOSECONDS.convert(retry.max()));
        schedule = retry.total();
    }

    /** Why it is open, or null while it is closed. */
    @Nullable
    String error() {
        return error;
    }

    boolean isOpen() {
        return error != null;
    }

    /** The whole retry schedule, which is how long a message waits in an outage before it is a dead letter. */
    Duration schedule() {
        return schedule;
    }

    boolean probeDue(long now) {
        return untilProbe(now) <= 0;
    }

    long untilProbe(long now) {
        return probing ? FlowControl.NEVER : probeAt - now;
    }

    void probeStarted() {
        probing = true;
    }

    void unreachable(String cause, boolean probe, long now) {
        if (error == null) {
            outageBeganAt = now;
            interval = Math.min(FIRST_INTERVAL, longestInterval);
            probeAt = now + interval;
            startUnrecorded = true;
            knownReachable = false;
        } else if (probe) {
            probeFailed(now);
        }
        error = cause;
        lastFailedAt = now;
        mayExpire = true;
    }

    void probeFailed(long now) {
        probing = false;
        interval = Math.min(2 * interval, longestInterval);
        probeAt = now + interval;
    }

    void reached() {
        endUnrecorded |= !knownReachable;
        knownReachable = true;
        startUnrecorded = false;
        error = null;
        probing = false;
        mayExpire = false;
    }

    /** Whether the outage has outlasted the schedule, so that the time between probes goes to making dead letters. */
    boolean isExpiring(long now) {
        return mayExpire
                && !probing
                && !probeDue(now)
                && Duration.ofNanos(lastFailedAt - outageBeganAt).compareTo(schedule) >= 0;
    }

    void noneLeftToExpire() {
        mayExpire = false;
    }

    /** Whether the database has yet to learn of this outage. */
    boolean startUnrecorded() {
        return startUnrecorded;
    }

    /** Takes over the start that the database has, which is earlier if another relay saw the outage first. */
    void startRecorded(Duration age, long now) {
        if (startUnrecorded) {
            startUnrecorded = false;
            outageBeganAt = now - Math.max(now - outageBeganAt, age.toNanos());
        }
    }

    /** Returns true once each time that the database should forget the queue's outage. */
    boolean takeUnrecordedEnd() {
        boolean unrecorded = endUnrecorded;
        endUnrecorded = false;
        return unrecorded;
    }
}
