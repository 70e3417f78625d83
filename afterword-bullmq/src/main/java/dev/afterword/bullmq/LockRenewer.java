package dev.afterword.bullmq;

import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Renews the locks of a worker's running jobs, and puts back the jobs whose locks ran out because their worker died.
 */
final class LockRenewer {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    private final Redis redis;
    private final QueueKeys keys;
    private final WorkerTimings timings;
    private long renewAt = System.nanoTime();
    private long checkAt = renewAt;

    LockRenewer(Redis redis, QueueKeys keys, WorkerTimings timings) {
        this.redis = redis;
        this.keys = keys;
        this.timings = timings;
    }

    long nanosUntilDue() {
        long now = System.nanoTime();
        return Math.min(renewAt - now, checkAt - now);
    }

    void runIfDue(Collection<ClaimedJob> held) {
        long now = System.nanoTime();
        if (now - renewAt >= 0) {
            renew(held);
            renewAt = now + timings.lock().toNanos() / 3;
        }
        if (now - checkAt >= 0) {
            recoverStalled();
            // Redis allows one check in each interval. Counted from before the call, the next would come too early.
            checkAt = System.nanoTime() + timings.stalledCheck().plusMillis(2).toNanos();
        }
    }

    private void renew(Collection<ClaimedJob> held) {
        if (!held.isEmpty()) {
            var arguments = new Arguments().add(timings.lock().toMillis());
            held.forEach(job -> job.identify(arguments));
            redis.run(Script.RENEW, keys, arguments);
        }
    }

    private void recoverStalled() {
        var arguments = new Arguments().add(timings.stalledCheck().toMillis()).add(timings.maxStalls());
        Reply recovered = redis.run(Script.STALLED, keys, arguments);
        if (recovered.size() > 0) {
            LOG.warn("Recovered {} stalled jobs of {}: {}", recovered.size(), keys, recovered.summary());
        }
    }
}
