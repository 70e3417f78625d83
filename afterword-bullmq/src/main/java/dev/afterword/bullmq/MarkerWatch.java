package dev.afterword.bullmq;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wakes an idle worker when its queue may have work. BullMQ signals that by adding to the queue's marker key, and
 * waiting for it blocks a connection, so this has its own.
 */
final class MarkerWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final Duration BLOCK = Duration.ofSeconds(5);

    private final Redis redis;
    private final QueueKeys keys;
    private final Runnable wake;
    private final Semaphore asked = new Semaphore(0);
    private final AtomicBoolean watching = new AtomicBoolean();
    private final Thread thread;

    MarkerWatch(Server server, QueueKeys keys, Runnable wake) {
        redis = new Redis(server.withTimeout(server.timeout().plus(BLOCK)), keys.workerName());
        this.keys = keys;
        this.wake = wake;
        thread = new Thread(this::run, "afterword-marker-" + keys.queue());
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** Asks for one wake-up: at the next marker, or after some seconds without one. */
    void watch() {
        if (watching.compareAndSet(false, true)) {
            asked.release();
        }
    }

    private void run() {
        try {
            while (true) {
                asked.acquire();
                awaitMarker();
                watching.set(false);
                wake.run();
            }
        } catch (InterruptedException e) {
            LOG.debug("Stopped watching {}", keys);
        } finally {
            redis.close();
        }
    }

    private void awaitMarker() throws InterruptedException {
        try {
            redis.call(keys, commands -> Optional.ofNullable(commands.bzpopmin(BLOCK.toSeconds(), keys.key("marker"))));
        } catch (RuntimeException e) {
            // The worker meets the same outage, and reports it.
            LOG.debug("Cannot watch {}", keys, e);
            Thread.sleep(QueueWorker.RETRY.toMillis());
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
