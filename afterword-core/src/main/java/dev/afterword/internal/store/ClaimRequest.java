package dev.afterword.internal.store;

import dev.afterword.RouteOptions;
import java.time.Duration;
import java.util.List;

/**
 * Tells a store how much a relay can take now. A store may exceed a limit in bytes by one message, so that a message
 * of any size can be claimed.
 *
 * @param wants the queues that the relay is working on, even if it has no room for more; idle ones may be left out
 * @param messages the most in all
 * @param poisonCandidates whether it will take poison candidates, as the {@link PoisonRule} defines them
 * @param lookAhead how far ahead it cares to learn of messages that come due
 */
public record ClaimRequest(List<Want> wants, int messages, long bytes, boolean poisonCandidates, Duration lookAhead) {
    /** The share of one queue. */
    public record Want(String queue, int messages, long bytes, RouteOptions options) {}
}
