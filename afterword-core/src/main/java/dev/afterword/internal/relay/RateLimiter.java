package dev.afterword.internal.relay;

import dev.afterword.RateLimit;
import java.time.Duration;

/**
 * Spaces a queue's attempts under its rate limit. All relays book their starts in the database, about 100 ms worth at
 * a time, and this hands out the booked starts when their moments come.
 */
final class RateLimiter {
    private static final long BOOK_AHEAD = Duration.ofMillis(100).toNanos();
    private static final long LEAST_TOLERANCE = Duration.ofMillis(20).toNanos();
    private static final long MOST_TOLERANCE = Duration.ofSeconds(1).toNanos();

    private final String name;
    private final long spacing;
    private final long tolerance;
    private long nextAt;
    private long left;

    RateLimiter(RateLimit rate, String queue) {
        name = rate.name() == null ? "queue " + queue : "shared " + rate.name();
        // Rounded up to whole microseconds, which is what the database counts in.
        spacing = -Math.floorDiv(-rate.period().toNanos(), rate.attempts() * 1000L) * 1000;
        tolerance = Math.max(LEAST_TOLERANCE, Math.min(MOST_TOLERANCE, spacing / 4));
    }

    /** A request for this many starts under the limit of this name. */
    record Booking(String name, Duration spacing, int count) {}

    int mostPerBooking() {
        return (int) Math.max(1, BOOK_AHEAD / spacing);
    }

    Booking booking(int waiting) {
        return new Booking(name, Duration.ofNanos(spacing), Math.min(waiting, mostPerBooking()));
    }

    void booked(long firstAt, int count) {
        nextAt = firstAt;
        left = count;
    }

    /** Whether no booked start is left. A start that was missed is dropped, since making up for it would be a burst. */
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
