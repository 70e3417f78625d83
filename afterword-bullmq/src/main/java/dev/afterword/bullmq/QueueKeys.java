package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Names the Redis keys of one BullMQ queue, as Node's BullMQ does. */
final class QueueKeys {
    /** In the order of common.lua. */
    private static final List<String> FIXED = List.of(
            "meta",
            "wait",
            "paused",
            "prioritized",
            "pc",
            "delayed",
            "active",
            "completed",
            "failed",
            "marker",
            "events",
            "stalled",
            "stalled-check",
            "limiter");

    /** The queue's other keys, in BullMQ 5 and 6, which Afterword does not use. */
    private static final Set<String> OTHERS =
            Set.of("id", "delay", "priority", "repeat", "de", "metrics", "waiting", "waiting-children");

    private static final Pattern REFUSED_JOB_ID = Pattern.compile("(?s)-?\\d*|.*:.*");
    private static final Pattern HASH_TAG = Pattern.compile("[^{]*\\{[^}]+}");

    private final String prefix;
    private final String queue;
    private final byte[][] fixed;

    QueueKeys(String prefix, String queue) {
        this.prefix = prefix;
        this.queue = queue;
        fixed = FIXED.stream().map(this::key).toArray(byte[][]::new);
    }

    /** BullMQ keeps whole numbers for its own ids, and a job's key must not be one of the queue's other keys. */
    static boolean allowsJobId(String id) {
        return !REFUSED_JOB_ID.matcher(id).matches() && !FIXED.contains(id) && !OTHERS.contains(id);
    }

    String queue() {
        return queue;
    }

    byte[][] fixed() {
        return fixed;
    }

    byte[] key(String suffix) {
        return (this + ":" + suffix).getBytes(UTF_8);
    }

    /** Whether a cluster keeps them all in one slot. */
    boolean hasHashTag() {
        return HASH_TAG.matcher(toString()).lookingAt();
    }

    /** The name by which BullMQ and its dashboards know a worker's connection. Redis takes only visible ASCII. */
    String workerName() {
        return prefix.replaceAll("[^!-~]", "_") + ":" + Base64.getEncoder().encodeToString(queue.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return prefix + ":" + queue;
    }
}
