package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** The Redis keys of one BullMQ queue. */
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

    private static final Pattern HASH_TAG = Pattern.compile("[^{]*\\{[^}]+}");

    private final String prefix;
    private final String queue;
    private final byte[][] fixed;

    QueueKeys(String prefix, String queue) {
        this.prefix = prefix;
        this.queue = queue;
        fixed = FIXED.stream().map(this::key).toArray(byte[][]::new);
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
