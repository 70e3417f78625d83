package dev.afterword.internal.store;

import dev.afterword.Message;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * The unsettled messages of one queue under one lease, in the order in which to start them.
 *
 * @param poisonCandidate whether their lease has run out so often that the {@link PoisonRule} applies
 * @param dueAt when the first of them became due
 * @param claimedAt by the database's clock
 */
public record Claim(
        UUID id,
        UUID token,
        String queue,
        Lane lane,
        boolean poisonCandidate,
        Instant dueAt,
        Instant claimedAt,
        List<Item> items) {

    /** What else waits for this claim to end. */
    public enum Lane {
        /** Nothing: the messages have no keys. */
        NONE,
        /** Later messages of many keys. */
        PARTITION,
        /** Later messages of its one key. */
        KEY
    }

    /** A message, with the number by which the store knows it. */
    public record Item(long position, Message<byte[]> message) {}

    /** This claim once its other messages are settled. */
    public Claim narrowedTo(List<Item> remaining) {
        return new Claim(id, token, queue, lane, poisonCandidate, dueAt, claimedAt, remaining);
    }

    /** The claim that one of these messages has to itself once its key is parked. */
    public Claim parked(Item item) {
        return new Claim(UUID.randomUUID(), token, queue, Lane.KEY, poisonCandidate, dueAt, claimedAt, List.of(item));
    }
}
