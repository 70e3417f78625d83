package dev.afterword.chaos;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Replays and prunes throughout a run. */
final class Operator {
    private static final Duration MOMENT = Duration.ofMillis(10);

    private final Admin admin;
    private final AtomicLong dead = new AtomicLong();
    private final AtomicLong sent = new AtomicLong();
    private volatile boolean disturbing = true;

    /** How many dead letters and sent messages were replayed. */
    record Counts(long dead, long sent) {}

    Operator(Admin admin) {
        this.admin = admin;
    }

    void work() throws InterruptedException {
        dead.addAndGet(admin.replay(Selection.deadLetters(), Replay.DEFAULT).messages());
        if (disturbing) {
            // Just as they are about to be pruned, so that the two race.
            Instant then = Instant.now().minusSeconds(2);
            Selection some =
                    Selection.sentMessages().inQueue(Event.IN_BATCHES.name()).between(then.minus(MOMENT), then);
            var pruning = CompletableFuture.runAsync(() -> admin.prune(Duration.ofSeconds(2), null));
            sent.addAndGet(admin.replay(some, Replay.DEFAULT).messages());
            pruning.exceptionally(databaseIsAway -> null).join();
        }
        Thread.sleep(300);
    }

    void stopDisturbing() {
        disturbing = false;
    }

    Counts counts() {
        return new Counts(dead.get(), sent.get());
    }
}
