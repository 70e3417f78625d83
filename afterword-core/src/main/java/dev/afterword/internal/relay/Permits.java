package dev.afterword.internal.relay;

import dev.afterword.RateLimit;
import java.time.Duration;

/** The evenly spaced starts that a queue has booked under its rate limit. */
final class Permits {
    private static final long BOOK_AHEAD = Duration.ofMillis(100).toNanos();
    private static final long LEAST_TOLERANCE = Duration.ofMillis(20).toNanos();
    private static final long MOST_TOLERANCE = Duration.ofSeconds(1).toNanos();

    private final String allowance;
    private final long spacing;
    private final long tolerance;
    private long nextAt;
    private long left;

    Permits(RateLimit rate, String queue) {
        allowance = rate.name() == null ? "queue " + queue : "shared " + rate.name();
        // Whole microseconds, as the database counts, and rounded up.
        spacing = -Math.floorDiv(-rate.period().toNanos(), rate.attempts() * 1000L) * 1000;
        tolerance = Math.max(LEAST_TOLERANCE, Math.min(MOST_TOLERANCE, spacing / 4));
    }

    /** A request for starts. */
    record Booking(String allowance, Duration spacing, int count) {}

    /** How many starts to book at a time. */
    int chunk() {
        return (int) Math.max(1, BOOK_AHEAD / spacing);
    }

    Booking booking(int startable) {
        return new Booking(allowance, Duration.ofNanos(spacing), Math.min(startable, chunk()));
    }

    void booked(long firstAt, int count) {
        nextAt = firstAt;
        left = count;
    }

    /** Whether none is left. A start that was missed is dropped, since making up for it would be a burst. */
    boolean exhausted(long now) {
        long late = now - nextAt - tolerance;
        if (left > 0 && late > 0) {
            use(Math.min(left, late / spacing + 1));
        }
        return left == 0;
    }

    long untilNext(long now) {
        return nextAt - now;
    }

    void use(long count) {
        left -= count;
        nextAt += count * spacing;
    }
}
