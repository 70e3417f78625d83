package dev.afterword.internal.relay;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Open while a destination is unreachable. One probe goes at a time, at a growing and capped interval. */
final class Breaker {
    private static final long FIRST_INTERVAL = Duration.ofMillis(250).toNanos();
    private static final long LONGEST_INTERVAL = Duration.ofSeconds(10).toNanos();

    private final long longest;
    private final Duration schedule;
    private @Nullable String error;
    private long openedAt;
    private long interval;
    private long probeAt;
    private boolean probing;
    private boolean outlasted;

    Breaker(RetryPolicy retry) {
        longest = Math.min(LONGEST_INTERVAL, retry.max().toNanos());
        schedule = retry.total();
    }

    /** Why it is open; null while it is closed. */
    @Nullable
    String error() {
        return error;
    }

    boolean isOpen() {
        return error != null;
    }

    /** The whole retry schedule: what a message may wait out. */
    Duration schedule() {
        return schedule;
    }

    boolean probeDue(long now) {
        return !probing && now - probeAt >= 0;
    }

    /** Nanoseconds until it is worth claiming again. */
    long untilProbe(long now) {
        return probing ? Long.MAX_VALUE : probeAt - now;
    }

    void probeStarted() {
        probing = true;
    }

    void unreachable(String cause, boolean probe, long now) {
        if (error == null) {
            openedAt = now;
            interval = Math.min(FIRST_INTERVAL, longest);
            probeAt = now + interval;
        } else if (probe) {
            probeFailed(now);
        }
        error = cause;
        outlasted = Duration.ofNanos(now - openedAt).compareTo(schedule) >= 0;
    }

    void probeFailed(long now) {
        probing = false;
        interval = Math.min(2 * interval, longest);
        probeAt = now + interval;
    }

    void reached() {
        error = null;
        probing = false;
        outlasted = false;
    }

    /** Whether the last failure came after the whole schedule, and messages that waited as long may be left. */
    boolean outlasted(long now) {
        return outlasted && !probing && !probeDue(now);
    }

    void noneLeftToExpire() {
        outlasted = false;
    }
}
