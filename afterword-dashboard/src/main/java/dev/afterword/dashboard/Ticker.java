package dev.afterword.dashboard;

import dev.afterword.AfterwordException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs work at once and then again and again, whatever it throws. A failure is told once, until it changes. */
final class Ticker implements AutoCloseable {
    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    private final Thread thread;
    private final CountDownLatch closed = new CountDownLatch(1);

    Ticker(String name, Duration every, Runnable work, Consumer<String> onFailure) {
        thread = new Thread(() -> repeat(every, work, onFailure), name);
        thread.setDaemon(true);
        thread.start();
    }

    private void repeat(Duration every, Runnable work, Consumer<String> onFailure) {
        String told = "";
        try {
            do {
                String problem = attempt(work);
                if (!problem.isEmpty() && !problem.equals(told) && closed.getCount() > 0) {
                    onFailure.accept(problem);
                }
                told = problem;
            } while (!closed.await(every.toNanos(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static String attempt(Runnable work) {
        try {
            work.run();
            return "";
        } catch (RuntimeException | Error e) {
            return e instanceof AfterwordException ? String.valueOf(e.getMessage()) : e.toString();
        }
    }

    /** Gives the current round a moment to finish, so that an alert that was sent is also recorded. */
    @Override
    public void close() {
        closed.countDown();
        try {
            thread.join(LAST_WORDS.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }
}
