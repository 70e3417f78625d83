package dev.afterword.admin;

import dev.afterword.AfterwordException;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What operators see and do. It reads the database, so it is right when no relay runs. Immutable and thread-safe.
 * Every method throws {@link AfterwordException} if the database cannot be reached, is not migrated, or leaves a
 * statement unanswered for five minutes.
 */
public interface Admin {
    /** The most that one page or list may hold. */
    int LONGEST_LIST = 10_000;

    /** Acts under this name in pauses and in the {@linkplain #actions audit log}; by default the JVM's user. */
    Admin as(String operator);

    /**
     * Also looks behind these open destinations, given by queue name or pattern: {@link #doctor} probes them, and
     * status and replay reach their failed jobs. The supplier is asked on each use; the caller closes the senders.
     */
    Admin withSenders(Supplier<Map<String, Sender>> senders);

    /** How long the receivers remember ids, which limits a replay; by default 30 days, or less if an inbox in this database forgets sooner. */
    Admin withInboxMemory(Duration memory);

    Status status();

    /** Dead letters, newest first. {@code after} is null, or the {@code next} of the page before. */
    StoredMessage.Page dead(Selection selection, @Nullable String after, int limit);

    /** Dead letters grouped by queue and cause: the 100 largest groups, largest first. */
    List<StoredMessage.Cause> causes(Selection selection);

    /**
     * Jobs that failed behind a {@linkplain #withSenders destination}, by the selection's queue, cause, ids and span.
     */
    FailedJobs failedJobs(Selection selection, int offset, int limit);

    /** One failed job behind this queue's destination, whoever added it. */
    Optional<Downstream.Details> failedJob(String queue, String id);

    /**
     * Reads an id as an operator types it: a message's UUID or, on a table of your own, a row's text or number.
     *
     * @throws IllegalArgumentException if no message could have this id
     */
    UUID messageId(String typed);

    /**
     * One message, its failed attempts, and why it is not delivered yet. For a published message this is its fate at
     * the first subscriber by name; {@link #showAll} gives them all.
     */
    default Optional<StoredMessage.Details> show(UUID id) {
        return showAll(id).stream().findFirst();
    }

    /** A message's fate in each queue that it has reached, by name. Empty if there is no such message. */
    List<StoredMessage.Details> showAll(UUID id);

    /** The newest messages with exactly this key, in any queue. Unlike a search, it uses an index. */
    List<StoredMessage> withKey(String key, int limit);

    /**
     * Reads the messages from the newest back, and returns when it has about {@code limit} matches or has read for
     * half a second. {@code after} is null, or the {@code next} of the page before.
     */
    Search.Page search(Search search, @Nullable String after, int limit);

    /**
     * Sends the selected messages again, in short transactions. Of two replays at once, one gets each dead letter.
     * An interrupt stops it between two transactions.
     *
     * @throws AfterwordException before any change, if some are older than the inbox's memory and that is not allowed
     */
    Result replay(Selection selection, Replay how);

    /**
     * Gives the selected dead letters up, which frees their dedupe keys and lets the messages behind them go. They are
     * pruned as sent ones are. With {@link Selection#failedJobs}, it deletes those.
     */
    Result discard(Selection selection, boolean dryRun, LongConsumer progress);

    default Result discard(Selection selection) {
        return discard(selection, false, done -> {});
    }

    /**
     * Withdraws the selected {@linkplain Selection#waitingMessages waiting messages}, which frees their dedupe keys.
     * One that a relay holds is left alone. To cancel inside a business transaction, use {@code Outbox.cancel}.
     */
    Result cancel(Selection selection, boolean dryRun, LongConsumer progress);

    default Result cancel(Selection selection) {
        return cancel(selection, false, done -> {});
    }

    /**
     * Ends the backoffs of this queue, or with null of all, and returns how many messages that made due. Messages that
     * were staged with a delay keep it.
     */
    default long hasten(@Nullable String queue) {
        return hasten(queue, false, false);
    }

    /** As {@link #hasten(String)}; with {@code delays} it also makes every delayed message due now. */
    long hasten(@Nullable String queue, boolean delays, boolean dryRun);

    /** Stops all relays from claiming from this queue. False if it was paused already. */
    boolean pause(String queue);

    /** False if the queue was not paused. */
    boolean resume(String queue);

    /**
     * Deletes messages of every queue that were delivered or discarded longer ago than this, and returns how many.
     * With no archiver, it leaves the {@linkplain #archivedQueues archived queues} alone.
     */
    long prune(Duration olderThan, @Nullable Archiver archiver, LongConsumer progress);

    default long prune(Duration olderThan, @Nullable Archiver archiver) {
        return prune(olderThan, archiver, done -> {});
    }

    /**
     * Prunes as a running relay does: only the queues that these names or patterns match, and none sooner
     * than a live relay that serves it would.
     */
    long pruneServed(Collection<String> routes, Duration retention, @Nullable Archiver archiver);

    /** The queue names and patterns that a relay with an archiver has served. Only an archiver prunes these. */
    List<String> archivedQueues();

    /**
     * Lets one of the {@link #archivedQueues} be pruned with no archiver again; false if it is none of them. Take the
     * archiver out of its relays first, or they will record it anew.
     */
    boolean stopArchiving(String queue);

    /**
     * Removes messages in any state for good, with their headers, keys and error texts, and returns how many. It works
     * in short transactions, and cannot reach the WAL, backups, archives or destinations.
     *
     * @throws AfterwordException if it was stopped before the end; run it again
     */
    long erase(Erasure erasure, boolean dryRun, LongConsumer progress);

    default long erase(Erasure erasure) {
        return erase(erasure, false, done -> {});
    }

    /** The audit log, newest first: who replayed, discarded, paused or resumed what. */
    default List<Action> actions(int limit) {
        return actions(Long.MAX_VALUE, limit);
    }

    /** The entries of the audit log that are older than the one with this id. */
    List<Action> actions(long before, int limit);

    /** Asks a running action, in any process, to stop after its current transaction. False if it is not running. */
    boolean stop(long action);

    /** The name of your own table if the messages are in one, where a discard deletes the row. */
    Optional<String> table();

    /** The charts and alerts that dashboards share. */
    Monitor monitor();

    /** Checks the installation, and takes a test message through the store. It sends nothing to a destination. The worst findings come first. */
    List<Finding> doctor();

    /**
     * What a replay, discard or cancel did, or in a dry run would do.
     *
     * @param jobs failed jobs behind a destination that it ran again or deleted
     * @param olderThanInboxMemory how many of the messages a receiver may no longer know as repeats
     * @param copies the ids of the first 1,000 copies, in a replay as new
     * @param skipped for each id that was named and left alone, the reason
     * @param stopped whether it was stopped before the end
     */
    record Result(
            long messages,
            long jobs,
            long olderThanInboxMemory,
            List<UUID> copies,
            Map<UUID, String> skipped,
            boolean stopped) {}

    /**
     * One entry of the audit log.
     *
     * @param action such as {@code replay}, {@code replay as new}, {@code discard}, {@code hasten} or {@code pause}
     * @param target the selection or queue, in words
     * @param messages how many it has changed so far
     */
    record Action(long id, Instant at, String operator, String action, String target, long messages, State state) {
        /** How it ended. One that is {@code CUT_OFF} has not reported for 30 seconds, as when its process has died. */
        public enum State {
            RUNNING,
            FINISHED,
            STOPPED,
            FAILED,
            CUT_OFF;

            @Override
            public String toString() {
                return name().toLowerCase(Locale.ROOT).replace('_', ' ');
            }
        }
    }

    /**
     * The result of one check.
     *
     * @param check what was checked, in a word or two
     * @param remedy null if all is well
     */
    record Finding(
            Level level,
            String check,
            String text,
            @Nullable String remedy) {
        /** A problem stops or endangers delivery now; a warning may later. */
        public enum Level {
            PROBLEM,
            WARNING,
            OK
        }

        public static Finding ok(String check, String text) {
            return new Finding(Level.OK, check, text, null);
        }

        public static Finding warning(String check, String text, String remedy) {
            return new Finding(Level.WARNING, check, text, remedy);
        }

        public static Finding problem(String check, String text, String remedy) {
            return new Finding(Level.PROBLEM, check, text, remedy);
        }
    }
}
