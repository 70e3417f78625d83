package dev.afterword.internal.admin;

import dev.afterword.admin.Archiver;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Prunes in the background of a relay, and reports when that fails or stands still. */
public final class Pruner implements BackgroundTask {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(100);
    private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);
    /** Often enough that the log holds little more than the retention, however short that is. */
    private static final int PASSES_IN_RETENTION = 12;

    private static final Duration STUCK_AFTER = Duration.ofSeconds(30);

    private final Supplier<List<String>> routes;
    private final Duration retention;
    private final Duration interval;
    private final boolean archives;
    private final Pruning pruning;
    private final BackgroundLoop loop;
    private final Queue<String> added = new ConcurrentLinkedQueue<>();
    private long startedAt;
    /** When the current pass began or last finished a step; null between passes. */
    private volatile @Nullable Long lastProgress;

    /** {@code routes} gives the names and patterns that the relay serves at that moment. */
    public Pruner(
            AdminContext context, Supplier<List<String>> routes, Duration retention, @Nullable Archiver archiver) {
        this.routes = routes;
        this.retention = retention;
        interval = Duration.ofMillis(Math.max(
                SHORTEST_INTERVAL.toMillis(),
                Math.min(LONGEST_INTERVAL.toMillis(), retention.toMillis() / PASSES_IN_RETENTION)));
        archives = archiver != null;
        pruning = new Pruning(context, archiver, this::afterStep);
        loop = BackgroundLoop.every("pruning", interval, this::pass);
    }

    @Override
    public void start() {
        startedAt = System.nanoTime();
        loop.start();
    }

    /** A relay that only drains does not prune, but other relays must know how long to keep its messages. */
    @Override
    public void catchUp() {
        pruning.announce(routes.get(), retention);
    }

    /** The record of an archiver must precede the route's first delivery. A retention can wait for the next pass. */
    @Override
    public void routeAdded(String name) {
        if (archives) {
            pruning.announce(List.of(name), retention);
        } else {
            added.add(name);
            loop.wake();
        }
    }

    @Override
    public @Nullable Problem problem() {
        Problem failure = loop.problem();
        Long progress = lastProgress;
        if (failure != null || progress == null) {
            return failure;
        }
        Duration waited = Duration.ofNanos(System.nanoTime() - progress);
        return waited.compareTo(STUCK_AFTER) < 0
                ? null
                : new Problem(
                        "pruning", "Still waiting for the database" + (archives ? " or the archiver" : ""), waited);
    }

    @Override
    public void close() {
        loop.close();
    }

    private void pass() {
        lastProgress = System.nanoTime();
        try {
            // Routes may be added just after the start, and until then this relay's own queues look unserved.
            boolean settled = System.nanoTime() - startedAt >= interval.toNanos();
            var names = new HashSet<>(routes.get());
            for (String name = added.poll(); name != null; name = added.poll()) {
                names.add(name);
            }
            pruning.served(names, retention, settled);
        } finally {
            lastProgress = null;
        }
    }

    private void afterStep() {
        lastProgress = System.nanoTime();
        if (loop.isStopped()) {
            Thread.currentThread().interrupt();
        }
    }
}
