package dev.afterword.internal.store;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A store's answer to a claim: the leased messages, and what the relay needs to decide when to ask again.
 *
 * @param nextDue for each queue that has one in sight, the time until its next message; zero if one may be due
 * @param arrivals how many new messages the pass noticed, in any queue and sealed by any relay
 * @param more whether the store has work of its own left, and asks for another pass soon
 */
public record ClaimResult(
        List<Claim> claims, Set<String> paused, Map<String, Duration> nextDue, int arrivals, boolean more) {}
