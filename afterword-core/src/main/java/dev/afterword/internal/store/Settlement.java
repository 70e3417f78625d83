package dev.afterword.internal.store;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells a store what has become of some of a claim's messages. Those that it does not name stay under the lease. */
public record Settlement(Claim claim, List<Claim.Item> delivered, List<Move> moves) {
    /** Whether every message of the claim was delivered. */
    public boolean whole() {
        return delivered.size() == claim.items().size();
    }

    /** What becomes of messages that were not delivered. Unless said otherwise, those with a key go to that key's lane. */
    public sealed interface Move {
        List<Claim.Item> items();
    }

    /**
     * Spends an attempt.
     *
     * @param backoff until the next attempt; null makes it a dead letter
     * @param skipsDead whether its key goes on past a dead letter
     */
    public record Failed(
            Claim.Item item,
            @Nullable Duration backoff,
            @Nullable Integer statusCode,
            String error,
            boolean skipsDead) implements Move {
        @Override
        public List<Claim.Item> items() {
            return List.of(item);
        }
    }

    /** Never started. They go back to their position in the claim's own lane, and spend no attempt. */
    public record Returned(List<Claim.Item> items) implements Move {}

    /** The destination was unreachable. They spend no attempt, and go behind the other due messages. */
    public record Postponed(List<Claim.Item> items) implements Move {}

    /** Never started, and all of one key. They go to the end of that key's lane, which parks the key. */
    public record Behind(List<Claim.Item> items) implements Move {}

    /** Still in flight, now under a claim of its own, so that the other keys of its key partition can go on. */
    public record Kept(Claim claim) implements Move {
        @Override
        public List<Claim.Item> items() {
            return claim.items();
        }
    }
}
