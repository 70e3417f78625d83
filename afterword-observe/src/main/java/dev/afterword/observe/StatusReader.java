package dev.afterword.observe;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import dev.afterword.admin.Status.QueueStatus;
import dev.afterword.destination.Downstream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the status once for all the gauges of a scrape, on its own thread, so that a silent database hangs no scrape. */
final class StatusReader {
    private static final Logger LOG = LoggerFactory.getLogger(OutboxMetrics.class);
    private static final long FRESH = Duration.ofSeconds(1).toNanos();
    private static final long TIMEOUT = Duration.ofSeconds(2).toNanos();
    private static final long INTERVAL = Duration.ofSeconds(10).toNanos();

    /** Where reads are always slow, the last one stands in for the one under way, for this long. */
    private static final long STALE = Duration.ofSeconds(15).toNanos();

    private final Admin admin;
    private final Consumer<Reading> onRead;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(task -> {
        var reading = new Thread(task, "afterword-metrics");
        reading.setDaemon(true);
        return reading;
    });

    private @Nullable Reading last;
    private long endedAt = System.nanoTime() - STALE;
    private long startedAt;
    private boolean reading;
    private boolean started;
    private boolean failing;
    private boolean slow;

    record Reading(Map<String, QueueStatus> queues, Map<String, Status.Slot> slots) {
        Downstream.@Nullable Backlog downstream(String name) {
            QueueStatus queue = queues.get(name);
            return queue == null ? null : queue.downstream();
        }
    }

    StatusReader(Admin admin, Consumer<Reading> onRead) {
        this.admin = admin;
        this.onRead = onRead;
    }

    synchronized void start() {
        if (!started) {
            started = true;
            var unused = thread.scheduleWithFixedDelay(this::ask, INTERVAL, INTERVAL, TimeUnit.NANOSECONDS);
        }
    }

    /** Null if the read failed, or takes far longer than it used to, as when the pool waits for a dead database. */
    synchronized @Nullable Reading current() {
        ask();
        try {
            while (reading && System.nanoTime() - startedAt < TIMEOUT) {
                TimeUnit.NANOSECONDS.timedWait(this, startedAt + TIMEOUT - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !reading || (slow && System.nanoTime() - endedAt < STALE) ? last : null;
    }

    private synchronized void ask() {
        if (!reading && System.nanoTime() - endedAt >= FRESH && !thread.isShutdown()) {
            reading = true;
            startedAt = System.nanoTime();
            thread.execute(this::read);
        }
    }

    private void read() {
        Reading result = null;
        try {
            Status status = admin.status();
            result = new Reading(
                    byName(status.watchedQueues(), QueueStatus::name), byName(status.slots(), Status.Slot::name));
            onRead.accept(result);
            failing = false;
        } catch (RuntimeException e) {
            if (!failing && !thread.isShutdown()) {
                LOG.warn("Cannot read the outbox for its metrics: {}", e.getMessage());
            }
            failing = true;
        } finally {
            ended(result);
        }
    }

    private synchronized void ended(@Nullable Reading result) {
        last = result;
        endedAt = System.nanoTime();
        slow = endedAt - startedAt > TIMEOUT / 2;
        reading = false;
        notifyAll();
    }

    synchronized void close() {
        thread.shutdownNow();
    }

    private static <T> Map<String, T> byName(List<T> all, Function<T, String> name) {
        return all.stream().collect(Collectors.toMap(name, Function.identity()));
    }
}
