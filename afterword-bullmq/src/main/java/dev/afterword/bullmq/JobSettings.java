package dev.afterword.bullmq;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options that the dispatcher gives its jobs. They travel with the job, so they bind any worker. */
record JobSettings(
        int attempts,
        Backoff backoff,
        Duration keepCompleted,
        @Nullable Duration keepFailed,
        boolean prioritized) {
    private static final double JITTER = 0.2;
    private static final int MOST_ATTEMPTS = 1_000_000;
    private static final Duration SHORTEST_KEEP = Duration.ofSeconds(1);
    /** The middle of BullMQ's range, which runs from 1, the most urgent, to 2^21 - 1. */
    private static final int MIDDLE_PRIORITY = 1 << 20;

    static final JobSettings DEFAULT =
            new JobSettings(10, new Backoff(Backoff.EXPONENTIAL, 5000, JITTER), Duration.ofDays(7), null, false);

    JobSettings withAttempts(int value) {
        Limits.checkBetween("attempts", value, 1, MOST_ATTEMPTS);
        return new JobSettings(value, backoff, keepCompleted, keepFailed, prioritized);
    }

    JobSettings withBackoff(String type, Duration delay) {
        long millis = Limits.checkAtLeast("The backoff", delay, Duration.ZERO).toMillis();
        return new JobSettings(attempts, new Backoff(type, millis, JITTER), keepCompleted, keepFailed, prioritized);
    }

    JobSettings withKeepCompleted(Duration value) {
        Limits.checkAtLeast("The time to keep completed jobs", value, SHORTEST_KEEP);
        return new JobSettings(attempts, backoff, value, keepFailed, prioritized);
    }

    JobSettings withKeepFailed(Duration value) {
        Limits.checkAtLeast("The time to keep failed jobs", value, SHORTEST_KEEP);
        return new JobSettings(attempts, backoff, keepCompleted, value, prioritized);
    }

    JobSettings withPrioritized(boolean value) {
        return new JobSettings(attempts, backoff, keepCompleted, keepFailed, value);
    }

    /** BullMQ's priority for one of ours, which runs the other way; 0 is none. */
    int priority(int ours) {
        return prioritized ? MIDDLE_PRIORITY - Math.max(1 - MIDDLE_PRIORITY, Math.min(ours, MIDDLE_PRIORITY - 1)) : 0;
    }

    /** The job's {@code opts}, but for its id. */
    String json(int priority, Map<String, String> headers) {
        ObjectNode opts = JsonNodeFactory.instance.objectNode().put("attempts", attempts);
        opts.putObject("backoff")
                .put("type", backoff.type())
                .put("delay", backoff.delay())
                .put("jitter", backoff.jitter());
        opts.putObject("removeOnComplete").put("age", keepCompleted.toSeconds());
        if (keepFailed == null) {
            // Left out, a Node worker's own setting would apply.
            opts.put("removeOnFail", false);
        } else {
            opts.putObject("removeOnFail").put("age", keepFailed.toSeconds());
        }
        if (priority != 0) {
            opts.put("priority", priority);
        }
        if (!headers.isEmpty()) {
            ObjectNode all = opts.putObject("headers");
            headers.forEach(all::put);
            if (all.has("traceparent")) {
                // Where BullMQ's telemetry looks for the producer's trace.
                opts.put(
                        "tm", all.deepCopy().retain("traceparent", "tracestate").toString());
            }
        }
        return opts.toString();
    }
}
