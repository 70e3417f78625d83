package dev.afterword.internal.store;

import dev.afterword.Message;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.support.Texts;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads and changes a store's messages on behalf of operators. What is the same for every store is left to the caller. */
public interface StoreAdmin {
    /** How long a statement may go unanswered. A count may read a whole table, but a silent server must hang nothing for ever. */
    Duration TIMEOUT = Duration.ofMinutes(5);

    /** Opens a statement that reads figures. A locked table is news in itself, so it is reported and not waited for. */
    String WITHOUT_LONG_WAITS = "set local lock_timeout = '5s'; ";

    /** Throws, with the remedy, unless the store is fit for use. */
    void check();

    /** The id of the message in the row with this id of its own. Only a user's table has such ids. */
    default UUID messageId(String rowId) {
        throw new IllegalArgumentException(Texts.quote(rowId) + " is not a message id, which is a UUID");
    }

    /** The reverse of {@link #messageId}, for the messages that have a row of the user's. */
    default Map<UUID, String> rowIds(List<UUID> ids) {
        return Map.of();
    }

    /** One entry for each queue that the store knows. */
    List<Figures> figures();

    /** Dead letters, newest first, after the one at this position. */
    List<Listed> dead(Selection selection, @Nullable Position after, int limit);

    /** The largest groups first. The cause is the status code, or up to 100 characters before the error's first colon. */
    List<StoredMessage.Cause> causes(Selection selection, int limit);

    /** One entry for each queue that the message has reached, by name. */
    List<Found> find(UUID id);

    /**
     * Looks through one stretch of messages, from the newest or from {@code after}, and stops early with about this
     * many matches. The matches know nothing of jobs.
     */
    Search.Page search(Search search, @Nullable String after, int limit);

    default List<Status.Subscriber> subscribers() {
        return List.of();
    }

    /** See {@link Status#unrouted}. */
    default Map<String, Long> unrouted() {
        return Map.of();
    }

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

    Steps cancel(Selection waiting);

    /** Ends backoffs, and delays if asked, in one queue or all. What fails after the start keeps its new backoff. */
    Steps hasten(@Nullable String queue, boolean delays, Instant start);

    /** How many messages {@link #hasten} would make due. */
    long countHastenable(@Nullable String queue, boolean delays);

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

    /** A place in a list that is ordered by time: that time, and any id that breaks ties. */
    record Position(Instant at, UUID tie) {
        /** Reads what {@link #toString} wrote. */
        public static Position parse(String text) {
            int split = Math.max(0, text.indexOf('_'));
            try {
                return new Position(
                        Instant.parse(text.substring(0, split)), UUID.fromString(text.substring(split + 1)));
            } catch (DateTimeException | IllegalArgumentException e) {
                throw new IllegalArgumentException(Texts.quote(text) + " is not the `next` of a page", e);
            }
        }

        @Override
        public String toString() {
            return at + "_" + tie;
        }
    }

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
