package dev.afterword.internal.relay;

import dev.afterword.Outcome;
import dev.afterword.RetryPolicy;
import dev.afterword.RouteOptions;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Decides, by a route's retry policy, whether a message is delivered, tried again later or a dead letter. */
final class OutcomeHandler {
    private final Leases leases;
    private final RouteOptions options;
    private final RandomGenerator jitter;
    private final Consumer<Settlement.Failed> onFailure;

    /** {@code onFailure} is told of each attempt that is spent. */
    OutcomeHandler(Leases leases, RouteOptions options, RandomGenerator jitter, Consumer<Settlement.Failed> onFailure) {
        this.leases = leases;
        this.options = options;
        this.jitter = jitter;
        this.onFailure = onFailure;
    }

    static String clean(String error) {
        return Texts.clean(String.valueOf(error), Limits.ERROR_CHARACTERS);
    }

    void apply(Attempt attempt, Outcome outcome) {
        attempt.state = Attempt.State.ENDED;
        if (outcome instanceof Outcome.Delivered) {
            leases.delivered(attempt);
        } else if (outcome instanceof Outcome.Retry retry) {
            fail(attempt, backoff(attempt, retry.after()), retry.statusCode(), retry.error());
        } else if (outcome instanceof Outcome.Gone gone) {
            fail(attempt, backoff(attempt, null), gone.statusCode(), gone.error());
        } else if (outcome instanceof Outcome.Rejected rejected) {
            fail(attempt, null, rejected.statusCode(), rejected.error());
        } else {
            // The destination was unreachable, which is not the message's fault.
            attempt.lease.postpone(attempt);
            leases.holdFollowers(attempt, attempt.lease);
        }
    }

    /** Makes dead letters of the ready messages that have waited out their whole schedule in this outage. */
    void expire(Breaker breaker) {
        List<Attempt> expired = leases.takeReady(attempt -> hasWaited(attempt, breaker.schedule()));
        Outcome outcome = Outcome.rejected("Unreachable for the whole retry schedule: " + breaker.error());
        expired.forEach(attempt -> apply(attempt, outcome));
        if (expired.isEmpty()) {
            breaker.noneLeftToExpire();
        }
    }

    private static boolean hasWaited(Attempt attempt, Duration span) {
        Claim claim = attempt.lease.claim();
        Instant since = claim.claimedAt().minus(span);
        return !claim.dueAt().isAfter(since) && !attempt.message().stagedAt().isAfter(since);
    }

    /** The wait before the next attempt, or null if this was the last. */
    private @Nullable Duration backoff(Attempt attempt, @Nullable Duration asked) {
        RetryPolicy retry = options.retry();
        int number = attempt.message().attempt();
        if (number >= retry.attempts()) {
            return null;
        }
        if (asked == null) {
            return retry.backoff(number, jitter.nextDouble());
        }
        return asked.isNegative() ? Duration.ZERO : asked.compareTo(retry.max()) > 0 ? retry.max() : asked;
    }

    private void fail(Attempt attempt, @Nullable Duration backoff, @Nullable Integer statusCode, String error) {
        var failure = new Settlement.Failed(attempt.item, backoff, statusCode, clean(error), options.skipDeadLetters());
        attempt.lease.move(failure);
        leases.holdFollowers(attempt, attempt.lease);
        onFailure.accept(failure);
    }
}
