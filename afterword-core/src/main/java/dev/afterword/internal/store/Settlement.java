package dev.afterword.internal.store;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has become of some of a claim's messages since the last settlement. */
public record Settlement(Claim claim, List<Claim.Item> sent, List<Move> moves) {
    /** Whether every message of the claim was sent. */
    public boolean whole() {
        return sent.size() == claim.items().size();
    }

    /** What becomes of messages that were not sent. Unless said otherwise, those with a key go to that key's lane. */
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

    /** Never started. They get back their place, in the claim's own lane, and spend nothing. */
    public record Returned(List<Claim.Item> items) implements Move {}

    /** The destination was unreachable. They spend nothing, and go behind the other due messages. */
    public record Postponed(List<Claim.Item> items) implements Move {}

    /** Never started, and waiting for an earlier message of their key. */
    public record Behind(List<Claim.Item> items) implements Move {}

    /** Still in flight, now under a claim of its own, so that the other keys of its slot can go on. */
    public record Kept(Claim claim) implements Move {
        @Override
        public List<Claim.Item> items() {
            return claim.items();
        }
    }
}
