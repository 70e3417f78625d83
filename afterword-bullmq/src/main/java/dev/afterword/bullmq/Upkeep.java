package dev.afterword.bullmq;

import java.util.Collection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's duties by the clock: to renew its own locks, and to recover the jobs of workers that died. */
final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    private final Redis redis;
    private final QueueKeys keys;
    private final Timings timings;
    private long renewAt = System.nanoTime();
    private long checkAt = renewAt;

    Upkeep(Redis redis, QueueKeys keys, Timings timings) {
        this.redis = redis;
        this.keys = keys;
        this.timings = timings;
    }

    long nanosUntilDue() {
        long now = System.nanoTime();
        return Math.min(renewAt - now, checkAt - now);
    }

    void runIfDue(Collection<Claimed> held) {
        long now = System.nanoTime();
        if (now - renewAt >= 0) {
            renew(held);
            renewAt = now + timings.lock().toNanos() / 3;
        }
        if (now - checkAt >= 0) {
            recoverStalled();
            // Counted from the reply, or the next check would come just before the key of this one expires.
            checkAt = System.nanoTime() + timings.stalledCheck().plusMillis(2).toNanos();
        }
    }

    private void renew(Collection<Claimed> held) {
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
