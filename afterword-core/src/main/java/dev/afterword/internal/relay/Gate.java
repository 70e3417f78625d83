package dev.afterword.internal.relay;

import dev.afterword.Outcome;
import dev.afterword.RouteOptions;
import org.jspecify.annotations.Nullable;

/** Decides when a queue may start a message and how many it should hold. Guarded by the runner's lock. */
final class Gate {
    static final long NEVER = Long.MAX_VALUE;

    /** How many messages to look at in one claim, when an outage has outlasted their schedule. */
    private static final int EXPIRY_BATCH = 1000;

    final Breaker breaker;
    final Throttle throttle;
    final Appetite appetite = new Appetite();
    final @Nullable Permits permits;
    boolean stopped;
    boolean paused;

    /** Why this relay has paused the queue, until the database knows. */
    @Nullable
    String pauseReason;

    Gate(String queue, OpenRoute route) {
        RouteOptions options = route.options();
        breaker = new Breaker(options.retry());
        throttle = new Throttle(route.capacity().concurrency(), options.retry());
        permits = options.rate() == null ? null : new Permits(options.rate(), queue);
    }

    boolean shut() {
        return stopped || paused || pauseReason != null;
    }

    /** How many messages to hold, in flight or ready to start. */
    int target(int flying, long now) {
        if (shut()) {
            return 0;
        }
        if (breaker.isOpen()) {
            return breaker.outlasted(now) ? EXPIRY_BATCH : breaker.probeDue(now) ? flying + 1 : 0;
        }
        int target = throttle.window() + appetite.soon(now);
        return permits == null ? target : Math.min(target, flying + 2 * permits.chunk());
    }

    /** Nanoseconds until a message may start; {@link #NEVER} if something other than time must happen first. */
    long untilStart(int flying, long now) {
        if (!hasRoom(flying, now) || (permits != null && permits.exhausted(now))) {
            return NEVER;
        }
        long wait = throttle.untilNextStart(now);
        return permits == null ? wait : Math.max(wait, permits.untilNext(now));
    }

    boolean needsPermits(int flying, long now) {
        return permits != null && permits.exhausted(now) && hasRoom(flying, now) && throttle.untilNextStart(now) <= 0;
    }

    void started(Attempt attempt) {
        if (permits != null) {
            permits.use(1);
        }
        if (breaker.isOpen()) {
            attempt.probe = true;
            breaker.probeStarted();
        }
    }

    /** Learns from an outcome. A timeout shows neither that the destination is there nor that it is not. */
    void ended(Attempt attempt, Outcome outcome, boolean timedOut, long now) {
        appetite.finishedOne(now);
        if (outcome instanceof Outcome.Unreachable unreachable) {
            breaker.unreachable(Verdicts.clean(unreachable.error()), attempt.probe, now);
        } else if (!timedOut) {
            breaker.reached();
        } else if (attempt.probe) {
            breaker.probeFailed(now);
        }
        if (outcome instanceof Outcome.Delivered) {
            throttle.accepted(now);
        } else if (outcome instanceof Outcome.Retry retry && retry.overloaded()) {
            throttle.overloaded(now);
        } else if (outcome instanceof Outcome.Gone gone) {
            pauseReason = "its receiver: " + Verdicts.clean(gone.error());
        }
    }

    private boolean hasRoom(int flying, long now) {
        return !shut() && (breaker.isOpen() ? breaker.probeDue(now) : flying < throttle.window());
    }
}
