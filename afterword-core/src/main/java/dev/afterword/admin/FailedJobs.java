package dev.afterword.admin;

import dev.afterword.destination.Downstream;
import java.util.List;
import java.util.Map;

/**
 * One page of the jobs that failed after the outbox had delivered them, behind a destination such as BullMQ.
 *
 * @param jobs by queue, and newest first in each
 * @param matching how many match the selection, on all pages
 * @param causes the matching jobs by queue and cause: the 100 largest groups, largest first
 * @param unread how many were left out of all this, being older than a queue's newest 50,000
 * @param unreachable for each queue whose jobs cannot be read, the error
 */
public record FailedJobs(
        List<Job> jobs, long matching, List<StoredMessage.Cause> causes, long unread, Map<String, String> unreachable) {

    /** A failed job, and the outbox's queue that leads to it. */
    public record Job(String queue, Downstream.FailedJob failure) {}
}
