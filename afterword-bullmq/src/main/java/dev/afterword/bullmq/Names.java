package dev.afterword.bullmq;

import org.jspecify.annotations.Nullable;

/** What BullMQ calls a queue of ours, and its jobs. Null stands for our queue's name. */
record Names(
        String prefix, @Nullable String queue, @Nullable String job) {
    static final Names DEFAULT = new Names("bull", null, null);

    static String checkQueue(String name) {
        if (Checks.text("The BullMQ queue's name", name).contains(":")) {
            throw new IllegalArgumentException(
                    "BullMQ allows no colon in a queue's name, so give '" + name + "' another with the queue setting");
        }
        return name;
    }

    QueueKeys keys(String ours) {
        return new QueueKeys(prefix, queue == null ? checkQueue(ours) : queue);
    }

    String jobName(String ours) {
        return job == null ? ours : job;
    }
}
