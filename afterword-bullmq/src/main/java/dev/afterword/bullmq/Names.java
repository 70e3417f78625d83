package dev.afterword.bullmq;

import dev.afterword.Message;
import dev.afterword.destination.MessageHeaders;
import dev.afterword.support.Limits;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides what a queue and its jobs are called in BullMQ. A name that is null comes from the message. */
record Names(
        String prefix, @Nullable String queue, @Nullable String job) {
    static final Names DEFAULT = new Names("bull", null, null);

    static String checkQueue(String name) {
        if (Limits.checkName("The BullMQ queue's name", name).contains(":")) {
            throw new IllegalArgumentException(
                    "BullMQ allows no colon in a queue's name, so give '" + name + "' another with the queue setting");
        }
        return name;
    }

    boolean allows(String ours) {
        try {
            keys(ours);
            return true;
        } catch (IllegalArgumentException refused) {
            return false;
        }
    }

    QueueKeys keys(String ours) {
        return new QueueKeys(prefix, queue == null ? checkQueue(ours) : queue);
    }

    /** The configured name, or else the message's topic, by which a worker tells events apart, or else its queue. */
    String jobName(Message<?> message) {
        return job != null ? job : Objects.requireNonNullElse(message.topic(), message.queue());
    }

    /** The id of the row in the user's own table, if it has one that BullMQ allows, or else the message id. */
    static String jobId(Message<?> message) {
        String row = message.headers().get(MessageHeaders.ROW_ID);
        return row != null && QueueKeys.allowsJobId(row) ? row : message.id().toString();
    }
}
