package dev.afterword.destination;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A destination's own queue, such as BullMQ's. A frozen worker behind it must not look healthy. */
public interface Downstream {
    /** Names this queue and its server, with no secret. It is the same for all routes that lead here. */
    String address();

    Backlog backlog();

    /** Failed jobs, newest first. */
    List<FailedJob> failed(int offset, int limit);

    /** This job, if it has failed and is still there. */
    Optional<Details> findFailed(String id);

    /** Deletes this failed job. False if there is no such failed job. */
    boolean discard(String id);

    /** Runs this failed job again, with fresh attempts. False if there is no such failed job. */
    boolean replay(String id);

    /** Runs again the jobs that failed in this span, and returns how many. A null bound is open. */
    long replayAll(@Nullable Instant since, @Nullable Instant until, boolean dryRun);

    /** What waits or has failed behind the destination. */
    record Backlog(long waiting, Duration oldestWaiting, long failed) {}

    /** A job whose own attempts ran out. */
    record FailedJob(String id, int attempts, Instant failedAt, String error) {}

    /** A failed job with its name and its data, which is cut short if it is longer than 100,000 bytes. */
    record Details(FailedJob failure, String name, String data) {}
}
