package dev.afterword.support;

import dev.afterword.AfterwordException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a step on a thread of its own until it is stopped. A step that throws is tried again after a growing pause.
 * The loop remembers why its step fails or hangs, so that no background work can stall unseen.
 */
public final class BackgroundLoop implements BackgroundTask {
    private static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Relay");
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

    private final String name;
    private final Step step;
    private final Thread thread;
    private final Semaphore wakeUps = new Semaphore(0);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private Duration longestPause = LONGEST_PAUSE;
    private @Nullable Duration stuckAfter;
    private volatile @Nullable Long stepBeganAt;
    private volatile @Nullable Failure failure;

    /** The name says what the step does, such as "pruning". It appears in the thread's name, logs and problems. */
    public BackgroundLoop(String name, Step step) {
        this.name = name;
        this.step = step;
        thread = new Thread(this::run, "afterword-" + name.replace(' ', '-'));
        thread.setDaemon(true);
    }

    /** One round of work. */
    @FunctionalInterface
    public interface Step {
        /** Returns how long to wait before the next round, unless the loop is woken sooner. */
        Duration run() throws Exception;
    }

    private record Failure(String error, long since) {}

    /** Runs work at once, and then again after each interval. After a failure the pause grows up to the interval. */
    public static BackgroundLoop every(String name, Duration interval, Runnable work) {
        var loop = new BackgroundLoop(name, () -> {
            work.run();
            return interval;
        });
        loop.longestPause = interval;
        return loop;
    }

    /** Makes it a problem when one step takes longer than this. Call it before the start. */
    public BackgroundLoop stuckAfter(Duration limit) {
        stuckAfter = limit;
        return this;
    }

    /** Keeps the JVM running until the loop stops. Call it before the start. */
    public BackgroundLoop keepingJvmAlive() {
        thread.setDaemon(false);
        return this;
    }

    @Override
    public void start() {
        thread.start();
    }

    /** Ends the wait for the next step. If a step is running, the next one follows it at once. */
    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Waits at most this long for a {@link #wake}, and returns whether one came. It is for whoever runs a step. */
    public boolean awaitWakeUp(Duration timeout) {
        try {
            return wakeUps.tryAcquire(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    public boolean isAlive() {
        return thread.isAlive();
    }

    /** Whether it was told to stop. A long step can ask this to end early. */
    public boolean isStopped() {
        return stopped.getCount() == 0;
    }

    @Override
    public @Nullable Problem problem() {
        long now = System.nanoTime();
        Failure failed = failure;
        if (failed != null) {
            return new Problem(name, failed.error, Duration.ofNanos(now - failed.since));
        }
        Long began = stepBeganAt;
        if (stuckAfter != null && began != null && now - began > stuckAfter.toNanos()) {
            return new Problem(name, "Still waiting for the database", Duration.ofNanos(now - began));
        }
        return null;
    }

    /** Tells it to stop, and gives the current step this long to end before it is interrupted. */
    public void stop(Duration timeout) {
        stopped.countDown();
        wake();
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, timeout.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }

    @Override
    public void close() {
        stop(CLOSE_TIMEOUT);
    }

    private void run() {
        Duration pause = FIRST_PAUSE;
        try {
            while (!isStopped()) {
                Duration wait = tryStep();
                if (wait == null) {
                    // A wake-up does not end this pause, or steady traffic would hammer a database that is down.
                    var unused = stopped.await(Math.min(pause.toNanos(), longestPause.toNanos()), TimeUnit.NANOSECONDS);
                    pause = pause.compareTo(longestPause) < 0 ? pause.multipliedBy(2) : pause;
                } else {
                    pause = FIRST_PAUSE;
                    var unused = wakeUps.tryAcquire(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns null if the step failed. */
    private @Nullable Duration tryStep() {
        long began = System.nanoTime();
        stepBeganAt = began;
        wakeUps.drainPermits();
        try {
            Duration wait = step.run();
            if (failure != null) {
                failure = null;
                LOG.info("Afterword's {} works again", name);
            }
            return wait;
        } catch (Throwable e) {
            noteFailure(e, began);
            return null;
        } finally {
            stepBeganAt = null;
            // Only a stop may end the loop, and not an interrupt that a user's callback left behind.
            Thread.interrupted();
        }
    }

    private void noteFailure(Throwable thrown, long began) {
        boolean expected = thrown instanceof AfterwordException;
        String error = Texts.clean(
                expected ? String.valueOf(thrown.getMessage()) : thrown.toString(), Limits.ERROR_CHARACTERS);
        Failure before = failure;
        if (before == null && !isStopped()) {
            LOG.warn("Afterword's {} failed, and will keep trying: {}", name, error, expected ? null : thrown);
        }
        failure = new Failure(error, before == null ? began : before.since);
    }
}
