package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one queue. Its thread alone talks to Redis: each round trip records the attempts that have ended and claims
 * jobs for the free places. It runs no handler, so a slow job never delays the renewal of a lock.
 */
final class QueueWorker {
    static final Duration RETRY = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    private final String queue;
    private final QueueKeys keys;
    private final int concurrency;
    private final Timings timings;
    private final Redis redis;
    private final MarkerWatch marker;
    private final Upkeep upkeep;
    private final Runners runners;
    private final Thread thread;
    private final String tokenPrefix = UUID.randomUUID() + ":";

    private final Queue<Ending> ended = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean woken = new AtomicBoolean(true);
    private volatile boolean paused;
    private volatile long stopBy;
    private volatile boolean stopping;
    private volatile @Nullable String problem;

    // The thread's own.
    private final Set<Claimed> held = new HashSet<>();
    private final List<Ending> unrecorded = new ArrayList<>();
    private long claims;
    private boolean moreReady;
    private long askAgainAtMillis;

    QueueWorker(Server server, QueueKeys keys, Processor processor, int concurrency, Timings timings) {
        queue = processor.queue();
        this.keys = keys;
        this.concurrency = concurrency;
        this.timings = timings;
        thread = new Thread(this::run, "afterword-worker-" + keys.queue());
        redis = new Redis(server, "afterword");
        marker = new MarkerWatch(server, keys, this::wake);
        upkeep = new Upkeep(redis, keys, timings);
        runners = new Runners(keys.queue(), job -> {
            ended.add(process(processor, job));
            LockSupport.unpark(thread);
        });
    }

    String queue() {
        return queue;
    }

    void start() {
        marker.start();
        thread.start();
    }

    void pause(boolean value) {
        paused = value;
        wake();
    }

    void stop() {
        if (!stopping) {
            stopBy = System.nanoTime() + timings.shutdownGrace().toNanos();
            stopping = true;
            wake();
        }
    }

    void awaitStop() throws InterruptedException {
        thread.join();
    }

    @Nullable
    String problem() {
        return problem;
    }

    private void wake() {
        woken.set(true);
        LockSupport.unpark(thread);
    }

    // Even a failure to describe a failure must not leave the job locked for ever.
    private static Ending process(Processor processor, Claimed job) {
        try {
            return processor.process(job);
        } catch (RuntimeException | Error e) {
            String reason =
                    "The worker could not handle this job: " + e.getClass().getName();
            return new Ending(job, Ending.Kind.REJECTED, reason, JobOptions.KEEP_ALL, "[]");
        }
    }

    private void run() {
        try {
            while (!stopping || (!held.isEmpty() && stopBy - System.nanoTime() > 0)) {
                step();
            }
            handBack();
        } finally {
            redis.close();
        }
    }

    private void step() {
        try {
            upkeep.runIfDue(held);
            collectEnded();
            // A marker is answered even with no room: the script then passes it on to another worker.
            if (woken.getAndSet(false) || !unrecorded.isEmpty() || (moreReady && room() > 0) || untilAskAgain() <= 0) {
                exchange();
                recovered();
            } else {
                idle();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            failed(e);
        }
    }

    private void collectEnded() {
        for (Ending ending = ended.poll(); ending != null; ending = ended.poll()) {
            unrecorded.add(ending);
        }
    }

    private int room() {
        return paused || stopping ? 0 : concurrency - held.size();
    }

    private long untilAskAgain() {
        return askAgainAtMillis == 0
                ? Long.MAX_VALUE
                : TimeUnit.MILLISECONDS.toNanos(askAgainAtMillis - System.currentTimeMillis());
    }

    private void exchange() {
        List<Ending> endings = unrecorded.subList(0, Math.min(unrecorded.size(), Script.MOST_JOBS));
        int wanted = paused || stopping ? 0 : Math.min(room() + endings.size(), Script.MOST_JOBS);
        String token = tokenPrefix + ++claims;
        var arguments =
                new Arguments().add(wanted).add(token).add(timings.lock().toMillis());
        endings.forEach(ending -> ending.write(arguments));

        Reply reply = redis.run(Script.EXCHANGE, keys, arguments);

        endings.forEach(ending -> held.remove(ending.job()));
        endings.clear();
        List<Claimed> jobs = reply.array(1).rows(fields -> new Claimed(fields, token));
        held.addAll(jobs);
        runners.start(jobs);
        moreReady = reply.number(2) == 1;
        askAgainAtMillis = reply.number(3);
        Reply lost = reply.array(0);
        if (lost.size() > 0) {
            LOG.warn("Lost the lock on jobs of {}, which may run twice: {}", keys, lost.summary());
        }
    }

    private void idle() {
        if (room() > 0) {
            marker.watch();
        }
        long wait = Math.min(upkeep.nanosUntilDue(), untilAskAgain());
        // Waiting for a reply may have swallowed an unpark, so look once more.
        if (ended.isEmpty() && !woken.get()) {
            LockSupport.parkNanos(stopping ? Math.min(wait, stopBy - System.nanoTime()) : wait);
        }
    }

    // Results are kept through an outage, and recorded after it if their locks have lasted.
    private void failed(Throwable cause) {
        if (problem == null) {
            LOG.warn("The worker of {} waits: {}", keys, cause.getMessage());
        }
        problem = String.valueOf(cause.getMessage());
        woken.set(true);
        long until = System.nanoTime() + RETRY.toNanos();
        while (until - System.nanoTime() > 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }

    private void recovered() {
        if (problem != null) {
            LOG.info("The worker of {} reaches Redis again", keys);
            problem = null;
        }
    }

    private void handBack() {
        marker.close();
        // What ends after this was interrupted, and must not count as a failure.
        collectEnded();
        runners.interrupt();
        var unfinished = new HashSet<>(held);
        unrecorded.forEach(ending -> unfinished.remove(ending.job()));
        unfinished.forEach(job -> unrecorded.add(Ending.released(job)));
        try {
            while (!unrecorded.isEmpty()) {
                exchange();
            }
            // This worker may have taken the marker that was meant to wake one.
            redis.call(keys, commands -> commands.zadd(keys.key("marker"), 0.0, "0".getBytes(UTF_8)));
        } catch (AfterwordException e) {
            LOG.warn("Stopped with {} jobs of {} left for the stalled check: {}", held.size(), keys, e.getMessage());
        }
    }
}
