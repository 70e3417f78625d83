package dev.afterword.internal.store;

import dev.afterword.RouteOptions;
import java.time.Duration;
import java.util.List;

/**
 * What a relay can take now. Bytes are a soft bound: a store may pass one by a single message, so that all fit.
 *
 * @param wants the queues that the relay is working on, even if it has no room for more; idle ones may be left out
 * @param messages the most in all
 * @param poisonCandidates whether it will take messages that have outlived two relays
 * @param lookAhead how far ahead it cares to learn of messages that come due
 */
public record ClaimRequest(List<Want> wants, int messages, long bytes, boolean poisonCandidates, Duration lookAhead) {
    /** The share of one queue. */
    public record Want(String queue, int messages, long bytes, RouteOptions options) {}
}
