package dev.afterword.internal.store;

import dev.afterword.Message;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The part of administration that depends on where the messages are. {@code DefaultAdmin} does the rest. */
public interface StoreAdmin {
    /** How long a statement may go unanswered. A count may read a whole table, but a silent server must hang nothing for ever. */
    Duration TIMEOUT = Duration.ofMinutes(5);

    /** Throws, with the remedy, unless the store is fit for use. */
    void check();

    /** The id of the message in the row with this id of its own. Only a user's table has such ids. */
    default UUID messageId(String rowId) {
        throw new IllegalArgumentException(Texts.quote(rowId) + " is not a message id, which is a UUID");
    }

    /** One entry for each queue that the store knows. */
    List<Figures> figures();

    /** Dead letters, newest first, after the one at this position. */
    List<Listed> dead(Selection selection, @Nullable Position after, int limit);

    /** The largest groups first. The cause is the status code, or up to 100 characters before the error's first colon. */
    List<StoredMessage.Cause> causes(Selection selection, int limit);

    Optional<Found> find(UUID id);

    /** Newest first. */
    List<StoredMessage> withKey(String key, int limit);

    /** Counts the selected messages, and those of them staged before this time. */
    Tally count(Selection selection, Instant stagedBefore);

    /** Which of the selection's ids it does select. */
    Set<UUID> matching(Selection selection);

    /**
     * Makes the selected messages pending with no attempt spent or, as new, stages copies and discards the dead
     * originals. A selection given here or to {@link #discard} always has an {@code until}, no later than the start,
     * so a message that dies or is sent again meanwhile is not taken twice.
     */
    Steps replay(Selection selection, boolean asNew);

    Steps discard(Selection deadLetters);

    /** Makes what waits for a delay or a backoff due now, in one queue or all, unless it failed after the start. */
    Steps hasten(@Nullable String queue, Instant start);

    /** Tells sleeping relays to look again. */
    void wakeRelays();

    /** Checks that are particular to the store, such as rights and indexes. Called once the store's check has passed. */
    List<Admin.Finding> doctor();

    /** Long work, done one short transaction at a time. */
    @FunctionalInterface
    interface Steps {
        /** Changes up to this many messages. Empty once nothing is left. */
        Optional<Step> next(int most);
    }

    /** What one transaction changed, which may be nothing, and the ids of the copies that it staged. */
    record Step(long messages, List<UUID> copies) {
        public static final Step NOTHING = new Step(0, List.of());
    }

    /** See {@link Status.QueueStatus}. {@code oldestDue} is null with no backlog. */
    record Figures(
            String queue,
            @Nullable Instant oldestDue,
            long backlog,
            long delayed,
            long dead,
            long held,
            long blockedKeys,
            long sentLastMinute) {}

    /** A place in the list of dead letters: the time of death, and any id that breaks ties. */
    record Position(Instant at, UUID tie) {}

    /** A dead letter and its place in the list. */
    record Listed(StoredMessage message, Position position) {}

    /** A count, and how many of those are old. */
    record Tally(long messages, long old) {}

    /**
     * A message and what the store knows of its future.
     *
     * @param readyAt if pending, when it is first due or next tried, where known; if processing, when its lease ends
     * @param retrying whether it has failed since it was staged or replayed
     * @param behind the earliest unsent message of its key, if that is another
     * @param blocksKey whether it is a dead letter that later messages of its key wait for
     */
    record Found(
            StoredMessage message,
            Message<byte[]> content,
            List<StoredMessage.Failure> failures,
            @Nullable Instant readyAt,
            boolean retrying,
            @Nullable StoredMessage behind,
            boolean blocksKey) {}
}
