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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Decides, by a route's retry policy, what becomes of a message after an attempt. Guarded by the runner's lock. */
final class Verdicts {
    private final Buffer buffer;
    private final RouteOptions options;

    Verdicts(Buffer buffer, RouteOptions options) {
        this.buffer = buffer;
        this.options = options;
    }

    static String clean(String error) {
        return Texts.clean(String.valueOf(error), Limits.ERROR_CHARACTERS);
    }

    /** Notes the outcome on the attempt's lease, and returns the failure if it spent an attempt. */
    Settlement.@Nullable Failed apply(Attempt attempt, Outcome outcome) {
        if (outcome instanceof Outcome.Retry retry) {
            return fail(attempt, backoff(attempt, retry.after()), retry.statusCode(), retry.error());
        }
        if (outcome instanceof Outcome.Gone gone) {
            return fail(attempt, backoff(attempt, null), gone.statusCode(), gone.error());
        }
        if (outcome instanceof Outcome.Rejected rejected) {
            return fail(attempt, null, rejected.statusCode(), rejected.error());
        }
        if (outcome instanceof Outcome.Unreachable) {
            attempt.lease.postpone(attempt);
            buffer.holdFollowers(attempt, attempt.lease);
        } else {
            buffer.sent(attempt);
        }
        return null;
    }

    /** Makes dead letters of the messages in hand that have waited out their whole schedule in this outage. */
    List<Settlement.Failed> expire(Breaker breaker) {
        var expired = new ArrayList<Settlement.Failed>();
        for (Attempt attempt : buffer.remove(waiting -> hasWaited(waiting, breaker.schedule()))) {
            attempt.state = Attempt.State.ENDED;
            expired.add(fail(attempt, null, null, "Unreachable for the whole retry schedule: " + breaker.error()));
        }
        if (expired.isEmpty()) {
            breaker.noneLeftToExpire();
        }
        return expired;
    }

    private static boolean hasWaited(Attempt attempt, Duration span) {
        Claim claim = attempt.lease.claim();
        Instant since = claim.claimedAt().minus(span);
        return !claim.dueAt().isAfter(since) && !attempt.message().stagedAt().isAfter(since);
    }

    private @Nullable Duration backoff(Attempt attempt, @Nullable Duration asked) {
        RetryPolicy retry = options.retry();
        int number = attempt.message().attempt();
        if (number >= retry.attempts()) {
            return null;
        }
        if (asked == null) {
            return retry.backoff(number, ThreadLocalRandom.current().nextDouble());
        }
        return asked.isNegative() ? Duration.ZERO : asked.compareTo(retry.max()) > 0 ? retry.max() : asked;
    }

    private Settlement.Failed fail(
            Attempt attempt, @Nullable Duration backoff, @Nullable Integer statusCode, String error) {
        var failure = new Settlement.Failed(attempt.item, backoff, statusCode, clean(error), options.skipDeadLetters());
        attempt.lease.move(failure);
        buffer.holdFollowers(attempt, attempt.lease);
        return failure;
    }
}
