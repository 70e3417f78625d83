package dev.afterword.internal.log;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Remembers from what time each queue's claim must look for batches. While an old snapshot is open, the index keeps an
 * entry for every batch that was ever settled, and a claim from the start would walk over them all. A position can hide
 * a batch that was slow to commit or was handed back, so now and then a claim looks further back, or everywhere.
 */
final class ScanPosition {
    /** The name under which the position among the batches that wait for a time is kept. No queue has it. */
    static final String WAITING = "";

    private static final double SLACK_SECONDS = 0.25;
    private static final double FURTHER_SECONDS = 10;
    private static final long FURTHER_EVERY = Duration.ofSeconds(1).toNanos();
    private static final long EVERYWHERE_EVERY = Duration.ofSeconds(30).toNanos();
    private static final long IDLE = Duration.ofMillis(80).toNanos();

    // Looking everywhere gets slower as the snapshot ages, so it rests for a multiple of the time that it took.
    private static final int IDLE_RESTS = 20;
    private static final int BUSY_RESTS = 500;
    private static final long LONGEST = Duration.ofMillis(500).toNanos();

    private final Map<String, Instant> lowered = new ConcurrentHashMap<>();
    private final AtomicBoolean forgotten = new AtomicBoolean();
    private Map<String, Instant> positions = Map.of();
    private Instant sealedUpTo = Instant.EPOCH;
    private long lastClaim = System.nanoTime();
    private long lastFurther = lastClaim;
    private long lastEverywhere = lastClaim;
    private long everywhereTook;
    private boolean everywhere;

    /** For each queue, the epoch second from which to look. */
    double[] take(List<String> queues) {
        long now = System.nanoTime();
        var from = new double[queues.size()];
        long rest = now - lastClaim > IDLE
                ? IDLE_RESTS * everywhereTook
                : Math.max(EVERYWHERE_EVERY, BUSY_RESTS * everywhereTook);
        everywhere = forgotten.getAndSet(false) || now - lastEverywhere > rest;
        if (everywhere) {
            lastEverywhere = now;
            lowered.clear();
            return from;
        }
        double back = SLACK_SECONDS;
        if (now - lastFurther > FURTHER_EVERY) {
            lastFurther = now;
            back = FURTHER_SECONDS;
        }
        for (int i = 0; i < from.length; i++) {
            Instant position = positions.getOrDefault(queues.get(i), Instant.EPOCH);
            Instant lower = lowered.remove(queues.get(i));
            from[i] = (lower == null ? position : earlier(position, lower)).toEpochMilli() / 1000.0 - back;
        }
        return from;
    }

    /** Notes the oldest ready batch that a claim saw in each queue. A long seal's batches are dated from its start. */
    void update(List<String> queues, Map<String, Instant> oldest, Instant now, boolean sealing) {
        sealedUpTo = sealing ? sealedUpTo : now;
        positions = new HashMap<>();
        queues.forEach(queue -> positions.put(queue, earlier(sealedUpTo, oldest.getOrDefault(queue, now))));
        lastClaim = System.nanoTime();
        everywhereTook = everywhere && !sealing ? Math.min(LONGEST, lastClaim - lastEverywhere) : everywhereTook;
    }

    /** Says that a batch this old may have become ready. Any thread may call it. */
    void lower(String queue, Instant time) {
        lowered.merge(queue, time, ScanPosition::earlier);
    }

    /** Makes the next claim look everywhere. Any thread may call it. */
    void forget() {
        forgotten.set(true);
    }

    private static Instant earlier(Instant a, Instant b) {
        return a.isBefore(b) ? a : b;
    }
}
