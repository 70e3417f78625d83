package dev.afterword.internal.relay;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.internal.Threads;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats a step until it is stopped. A step that fails is tried again, however often it takes. */
public final class Loop {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private final String job;
    private final Runnable step;
    private final Runnable wake;
    private final Thread thread;
    private volatile boolean stopped;
    private volatile @Nullable String problem;

    /** {@code wake} cuts short any wait inside the step. */
    public Loop(String job, Runnable step, Runnable wake) {
        this.job = job;
        this.step = step;
        this.wake = wake;
        thread = new Thread(this::run, "afterword-" + job);
    }

    public void start(boolean daemon) {
        thread.setDaemon(daemon);
        thread.start();
    }

    public boolean isAlive() {
        return thread.isAlive();
    }

    /** Why the last step failed, if it did. */
    public @Nullable String problem() {
        return problem;
    }

    static @Nullable String firstProblem(Loop... loops) {
        return Stream.of(loops)
                .map(Loop::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public void stop(Duration patience) {
        stopped = true;
        wake.run();
        Threads.join(thread, patience);
    }

    /** Stops it without waiting, in the middle of a step that heeds interrupts. */
    public void interrupt() {
        stopped = true;
        thread.interrupt();
    }

    private void run() {
        Duration pause = FIRST_PAUSE;
        while (!stopped) {
            try {
                step.run();
                pause = FIRST_PAUSE;
                if (problem != null) {
                    problem = null;
                    LOG.info("The relay's {} works again", job);
                }
            } catch (Throwable e) {
                report(e);
                Threads.await(() -> stopped, pause);
                pause = pause.compareTo(LONGEST_PAUSE) < 0 ? pause.multipliedBy(2) : pause;
            }
        }
    }

    private void report(Throwable failure) {
        boolean expected = failure instanceof AfterwordException;
        String cause = Verdicts.clean(expected ? String.valueOf(failure.getMessage()) : failure.toString());
        if (problem == null && !stopped) {
            LOG.warn("The relay's {} failed, and will keep trying: {}", job, cause, expected ? null : failure);
        }
        problem = cause;
    }
}
