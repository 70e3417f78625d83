package dev.afterword.admin;

import dev.afterword.Message;
import dev.afterword.destination.Downstream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message in one queue, without its payload. A published message is one of these for each subscriber.
 *
 * @param queue empty for a published message with no subscriber
 * @param attempts as in the {@code messages} view, except that in a list of dead letters they count from the last replay
 * @param finishedAt when it was sent, died, or was discarded or cancelled
 * @param error of the last failed attempt, with the reply's snippet; null once it is delivered
 * @param held whether it waits behind a dead letter of its key
 * @param holds how many messages wait behind it, if it is a dead letter that blocks its key
 * @param rowId the id of its row in a table of your own, unless that is the message's id
 */
public record StoredMessage(
        UUID id,
        String queue,
        @Nullable String key,
        int priority,
        State status,
        int attempts,
        Instant stagedAt,
        @Nullable Instant finishedAt,
        @Nullable Integer lastStatusCode,
        @Nullable String error,
        @Nullable String topic,
        @Nullable String tenant,
        boolean held,
        long holds,
        @Nullable String rowId) {

    /** The {@code status} of the {@code messages} view. A dead letter is {@code FAILED}. */
    public enum State {
        PENDING,
        PROCESSING,
        COMPLETED,
        FAILED,
        DISCARDED,
        CANCELLED,
        /** Published to a topic that no queue subscribes to. */
        UNROUTED;

        /** The name as SQL spells it. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Part of a list. {@code next} asks for the following page, and is null on the last. */
    public record Page(
            List<StoredMessage> messages, @Nullable String next) {}

    /**
     * Dead letters of one queue that died the same way.
     *
     * @param cause the status code or, with none, the error up to its first colon; see {@link Selection#withCause}
     * @param example the whole error of one of them
     */
    public record Cause(String queue, String cause, long count, Instant first, Instant last, String example) {}

    /**
     * What is known of a delivered message's job, behind a destination with a queue of its own.
     *
     * @param failure null unless the job has failed
     * @param unknown why that could not be checked, if it could not
     */
    public record Job(
            Downstream.@Nullable FailedJob failure,
            @Nullable String unknown) {}

    /** A failed attempt. */
    public record Failure(Instant at, int attempt, @Nullable Integer statusCode, String error) {}

    /**
     * All that is known of a message.
     *
     * @param content its payload, content type and headers
     * @param failures oldest first; the newest 1,000
     * @param behind the earlier message of its key that it waits for
     * @param job what became of it behind its destination
     * @param why one sentence: why it is not delivered yet and what happens next, or when it was
     */
    public record Details(
            StoredMessage message,
            Message<byte[]> content,
            List<Failure> failures,
            @Nullable UUID behind,
            Job job,
            String why) {}
}
