package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import dev.afterword.support.WorkerRamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs of one queue. One thread talks to Redis: each round trip records the results so far and claims as many
 * jobs as there is room for. Handlers run on other threads, so a slow job never delays the renewal of a lock.
 */
final class QueueWorker {
    static final Duration RETRY = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    private final String queue;
    private final QueueKeys keys;
    private final int concurrency;
    private final WorkerTimings timings;
    private final Redis redis;
    private final MarkerWatch marker;
    private final LockRenewer locks;
    private final Processor processor;
    private final ExecutorService jobThreads;
    private final WorkerRamp ramp;
    private final Thread thread;
    private final String tokenPrefix = UUID.randomUUID() + ":";

    private final Queue<ClaimedJob> ready = new ConcurrentLinkedQueue<>();
    private final Queue<JobResult> ended = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean woken = new AtomicBoolean(true);
    private volatile boolean paused;
    private volatile long stopBy;
    private volatile boolean stopping;
    private volatile @Nullable String problem;

    // Only the worker's own thread touches these.
    private final Set<ClaimedJob> held = new HashSet<>();
    private final List<JobResult> unrecorded = new ArrayList<>();
    private long claims;
    private boolean moreReady;
    private long askAgainAtMillis;

    QueueWorker(Server server, QueueKeys keys, Processor processor, int concurrency, WorkerTimings timings) {
        queue = processor.queue();
        this.keys = keys;
        this.concurrency = concurrency;
        this.timings = timings;
        thread = new Thread(this::run, "afterword-worker-" + keys.queue());
        redis = new Redis(server, "afterword");
        marker = new MarkerWatch(server, keys, this::wake);
        locks = new LockRenewer(redis, keys, timings);
        this.processor = processor;
        var count = new AtomicInteger();
        // The pool needs no bound of its own, as this worker claims no more jobs than its concurrency.
        jobThreads = Executors.newCachedThreadPool(task -> {
            var jobThread = new Thread(task, "afterword-job-" + keys.queue() + "-" + count.incrementAndGet());
            jobThread.setDaemon(true);
            return jobThread;
        });
        ramp = new WorkerRamp(jobThreads, this::runJobs);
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

    private void startThreadIfNeeded() {
        if (!ready.isEmpty()) {
            ramp.startAnother();
        }
    }

    private void runJobs() {
        for (ClaimedJob job = ready.poll(); job != null; job = ready.poll()) {
            startThreadIfNeeded();
            ended.add(process(job));
            LockSupport.unpark(thread);
            // A handler may leave its thread interrupted, which must not fail the next job.
            var unused = Thread.interrupted();
        }
    }

    // The processor handles what a handler throws. If that fails too, the job must still not stay locked for ever.
    private JobResult process(ClaimedJob job) {
        try {
            return processor.process(job);
        } catch (RuntimeException | Error e) {
            String reason =
                    "The worker could not handle this job: " + e.getClass().getName();
            return new JobResult(job, JobResult.Kind.REJECTED, reason, JobOptions.KEEP_ALL, "[]");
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
            locks.runIfDue(held);
            collectEnded();
            // After a wake-up the script runs even with no room for a job, so that it can wake another worker instead.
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
        for (JobResult result = ended.poll(); result != null; result = ended.poll()) {
            unrecorded.add(result);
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
        List<JobResult> results = unrecorded.subList(0, Math.min(unrecorded.size(), Script.MOST_JOBS));
        int wanted = paused || stopping ? 0 : Math.min(room() + results.size(), Script.MOST_JOBS);
        String token = tokenPrefix + ++claims;
        var arguments =
                new Arguments().add(wanted).add(token).add(timings.lock().toMillis());
        results.forEach(result -> result.write(arguments));

        Reply reply = redis.run(Script.EXCHANGE, keys, arguments);

        results.forEach(result -> held.remove(result.job()));
        results.clear();
        List<ClaimedJob> jobs = reply.array(1).rows(fields -> new ClaimedJob(fields, token));
        held.addAll(jobs);
        ready.addAll(jobs);
        startThreadIfNeeded();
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
        long wait = Math.min(locks.nanosUntilDue(), untilAskAgain());
        // Waiting for a reply from Redis may have used up an unpark, so check again before parking.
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
        // Jobs that end after this point were interrupted, so their results are dropped and count as no failure.
        collectEnded();
        ready.clear();
        jobThreads.shutdownNow();
        var unfinished = new HashSet<>(held);
        unrecorded.forEach(result -> unfinished.remove(result.job()));
        unfinished.forEach(job -> unrecorded.add(JobResult.released(job)));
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
