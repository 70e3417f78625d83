package dev.afterword.internal.relay;

import dev.afterword.Outcome;
import dev.afterword.RetryPolicy;
import dev.afterword.RouteOptions;
import dev.afterword.internal.Limits;
import dev.afterword.internal.Texts;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Applies a route's retry policy to the outcome of a failed attempt. */
final class Verdicts {
    private Verdicts() {}

    static Settlement.Failed failure(Claim.Item item, Outcome outcome, RouteOptions options) {
        if (outcome instanceof Outcome.Retry retry) {
            return failed(
                    item, backoff(item, retry.after(), options.retry()), retry.statusCode(), retry.error(), options);
        }
        if (outcome instanceof Outcome.Gone gone) {
            return failed(item, backoff(item, null, options.retry()), gone.statusCode(), gone.error(), options);
        }
        var rejected = (Outcome.Rejected) outcome;
        return failed(item, null, rejected.statusCode(), rejected.error(), options);
    }

    /** Whether the message has been due for at least this long. */
    static boolean hasWaited(Attempt attempt, Duration span) {
        Claim claim = attempt.lease.claim();
        Instant since = claim.claimedAt().minus(span);
        return !claim.dueAt().isAfter(since) && !attempt.message().stagedAt().isAfter(since);
    }

    static String clean(String error) {
        return Texts.clean(String.valueOf(error), Limits.ERROR_CHARACTERS);
    }

    private static @Nullable Duration backoff(Claim.Item item, @Nullable Duration asked, RetryPolicy retry) {
        int attempt = item.message().attempt();
        if (attempt >= retry.attempts()) {
            return null;
        }
        if (asked == null) {
            return retry.backoff(attempt, ThreadLocalRandom.current().nextDouble());
        }
        return asked.isNegative() ? Duration.ZERO : asked.compareTo(retry.max()) > 0 ? retry.max() : asked;
    }

    private static Settlement.Failed failed(
            Claim.Item item,
            @Nullable Duration backoff,
            @Nullable Integer statusCode,
            String error,
            RouteOptions options) {
        return new Settlement.Failed(item, backoff, statusCode, clean(error), options.skipDeadLetters());
    }
}
