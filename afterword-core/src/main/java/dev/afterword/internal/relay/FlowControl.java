package dev.afterword.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RouteOptions;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a queue may start a message, and how many it should hold. It combines the breaker, the throttle, the
 * rate limit, the prefetch and pauses.
 */
final class FlowControl {
    /** The wait for something that time alone does not bring. */
    static final long NEVER = Long.MAX_VALUE;

    private static final int MOST_PREFETCHED = 16_384;
    /** How many messages to claim at a time when an outage has outlasted their schedule. */
    private static final int EXPIRED_PER_CLAIM = 1000;

    private final Breaker breaker;
    private final Throttle throttle;
    private final RecentCount finished;
    private final @Nullable RateLimiter rate;
    private int inFlight;
    private boolean stopped;
    private boolean paused;
    private @Nullable String unrecordedPause;

    FlowControl(String queue, RouteOptions options, int concurrency, Breaker breaker, long now) {
        this.breaker = breaker;
        throttle = new Throttle(concurrency, options.retry(), now);
        finished = new RecentCount(now);
        rate = options.rate() == null ? null : new RateLimiter(options.rate(), queue);
    }

    int inFlight() {
        return inFlight;
    }

    boolean isStoppedOrPaused() {
        return stopped || paused || unrecordedPause != null;
    }

    void stop() {
        stopped = true;
    }

    /** Notes whether the database has the queue paused. */
    void setPaused(boolean value) {
        paused = value;
    }

    /** Why this relay has paused the queue, until the database knows. */
    @Nullable
    String unrecordedPause() {
        return unrecordedPause;
    }

    void pauseRecorded() {
        paused = true;
        unrecordedPause = null;
    }

    /** How many messages the queue should hold, in flight or ready to start. */
    int target(long now) {
        if (isStoppedOrPaused()) {
            return 0;
        }
        if (breaker.isOpen()) {
            return breaker.isExpiring(now) ? EXPIRED_PER_CLAIM : breaker.probeDue(now) ? inFlight + 1 : 0;
        }
        int target = throttle.window(now) + Math.min(MOST_PREFETCHED, finished.get(now));
        return rate == null ? target : Math.min(target, inFlight + 2 * rate.mostPerBooking());
    }

    /** Nanoseconds until a message may start, or {@link #NEVER}. */
    long untilStart(long now) {
        if (!hasRoom(now) || (rate != null && rate.exhausted(now))) {
            return NEVER;
        }
        long wait = throttle.untilNextStart(now);
        return rate == null ? wait : Math.max(wait, rate.untilNext(now));
    }

    /** The starts to book, if only the rate limit keeps these waiting messages from starting. */
    RateLimiter.@Nullable Booking booking(int waiting, long now) {
        return rate != null && waiting > 0 && rate.exhausted(now) && hasRoom(now) && throttle.untilNextStart(now) <= 0
                ? rate.booking(waiting)
                : null;
    }

    void booked(long firstAt, int count) {
        requireNonNull(rate).booked(firstAt, count);
    }

    void started(Attempt attempt) {
        inFlight++;
        if (rate != null) {
            rate.use(1);
        }
        if (breaker.isOpen()) {
            attempt.probe = true;
            breaker.probeStarted();
        }
    }

    /** Learns from an outcome. A timeout shows neither that the destination is there nor that it is not. */
    void ended(Attempt attempt, Outcome outcome, long now) {
        inFlight--;
        finished.add(1, now);
        if (outcome instanceof Outcome.Unreachable unreachable) {
            breaker.unreachable(OutcomeHandler.clean(unreachable.error()), attempt.probe, now);
        } else if (!attempt.abandoned) {
            breaker.reached();
        } else if (attempt.probe) {
            breaker.probeFailed(now);
        }
        if (outcome instanceof Outcome.Delivered) {
            throttle.delivered(now);
        } else if (outcome instanceof Outcome.Retry retry && retry.overloaded()) {
            Message<?> message = attempt.message();
            throttle.overloaded(message.key() != null || message.tenant() != null, now);
        } else if (outcome instanceof Outcome.Gone gone) {
            unrecordedPause = "its receiver: " + OutcomeHandler.clean(gone.error());
        }
    }

    void allAbandoned() {
        inFlight = 0;
    }

    private boolean hasRoom(long now) {
        return !isStoppedOrPaused() && (breaker.isOpen() ? breaker.probeDue(now) : inFlight < throttle.window(now));
    }
}
