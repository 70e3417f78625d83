package dev.afterword.internal.admin;

import dev.afterword.RateLimit;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs long work as a series of short transactions, so that it holds no lock for long. It keeps to a rate limit,
 * reports its progress, and stops between two steps if its thread is interrupted or an operator asks it to.
 */
public final class StepRunner {
    private static final int LARGEST_STEP = 5000;
    private static final long STEP_NANOS = Duration.ofMillis(100).toNanos();
    private static final long REPORT_EVERY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final int COPIES_NAMED = 1000;

    private final double spacingNanos;
    private final int stepSize;
    private final LongConsumer progress;
    private final LongPredicate report;
    private final List<UUID> copies = new ArrayList<>();
    private long nextStart = System.nanoTime();
    private long done;
    private boolean stopRequested;
    private boolean stopped;

    public StepRunner(@Nullable RateLimit rate, LongConsumer progress) {
        this(rate, progress, done -> false);
    }

    /** {@code report} is told the count after each step and during long waits, and returns true to stop the work. */
    StepRunner(@Nullable RateLimit rate, LongConsumer progress, LongPredicate report) {
        this.progress = progress;
        this.report = report;
        spacingNanos = rate == null ? 0 : (double) rate.period().toNanos() / rate.attempts();
        stepSize = rate == null
                ? LARGEST_STEP
                : (int) Math.max(1, Math.min(Math.min(LARGEST_STEP, rate.attempts()), STEP_NANOS / spacingNanos));
    }

    /** Runs the steps until none is left or the expected number of messages has changed, and returns how many did. */
    public long run(StoreAdmin.Steps steps, long expected) {
        long before = done;
        while (done - before < expected && awaitTurn()) {
            long start = System.nanoTime();
            StoreAdmin.Step step = steps.next(stepSize).orElse(null);
            if (step == null) {
                break;
            }
            nextStart = start + (long) (step.messages() * spacingNanos);
            step.copies().stream().limit(COPIES_NAMED - copies.size()).forEach(copies::add);
            done += step.messages();
            askWhetherToStop();
            if (step.messages() > 0) {
                progress.accept(done);
            }
        }
        return done - before;
    }

    /** Whether it ended before its work did. */
    public boolean stopped() {
        return stopped;
    }

    long done() {
        return done;
    }

    List<UUID> copies() {
        return List.copyOf(copies);
    }

    private boolean awaitTurn() {
        while (nextStart - System.nanoTime() > 0 && !mustStop()) {
            LockSupport.parkNanos(Math.min(REPORT_EVERY_NANOS, nextStart - System.nanoTime()));
            if (nextStart - System.nanoTime() > 0) {
                askWhetherToStop();
            }
        }
        stopped = mustStop();
        return !stopped;
    }

    private void askWhetherToStop() {
        stopRequested = mustStop() || report.test(done);
    }

    private boolean mustStop() {
        return stopRequested || Thread.currentThread().isInterrupted();
    }
}
