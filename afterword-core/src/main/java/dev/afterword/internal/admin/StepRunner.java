package dev.afterword.internal.admin;

import dev.afterword.RateLimit;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Runs long work step by step: within a rate, telling of progress, and until the thread is interrupted. */
final class StepRunner {
    private static final int LARGEST_STEP = 5000;
    private static final long STEP_NANOS = Duration.ofMillis(100).toNanos();
    private static final int COPIES_NAMED = 1000;

    private final double spacingNanos;
    private final int stepSize;
    private final LongConsumer progress;
    private final List<UUID> copies = new ArrayList<>();
    private long nextStart = System.nanoTime();
    private long done;

    StepRunner(@Nullable RateLimit rate, LongConsumer progress) {
        this.progress = progress;
        spacingNanos = rate == null ? 0 : (double) rate.period().toNanos() / rate.attempts();
        stepSize = rate == null
                ? LARGEST_STEP
                : (int) Math.max(1, Math.min(Math.min(LARGEST_STEP, rate.attempts()), STEP_NANOS / spacingNanos));
    }

    /** Returns how many these steps changed. With {@code expected} changed, it does not wait for another turn. */
    long run(StoreAdmin.Steps steps, long expected) {
        long before = done;
        while (done - before < expected && awaitTurn()) {
            long start = System.nanoTime();
            StoreAdmin.Step step = steps.next(stepSize).orElse(null);
            if (step == null) {
                break;
            }
            nextStart = start + (long) (step.messages() * spacingNanos);
            step.copies().stream().limit(COPIES_NAMED - copies.size()).forEach(copies::add);
            if (step.messages() > 0) {
                done += step.messages();
                progress.accept(done);
            }
        }
        return done - before;
    }

    List<UUID> copies() {
        return List.copyOf(copies);
    }

    private boolean awaitTurn() {
        while (nextStart - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(nextStart - System.nanoTime());
        }
        return !Thread.currentThread().isInterrupted();
    }
}
