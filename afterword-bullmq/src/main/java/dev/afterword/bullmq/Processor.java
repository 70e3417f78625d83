package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.JsonCodec;
import dev.afterword.RejectedException;
import dev.afterword.RetryAfterException;
import dev.afterword.support.Texts;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Runs one queue's handler on a job, and applies the job's options to what comes of it. */
record Processor(String queue, JobHandler<byte[]> handler, JsonCodec json) {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final String JOB_ID = "afterword.id";
    private static final String QUEUE = "afterword.queue";
    private static final int TRACE_CHARACTERS = 8000;

    JobResult process(ClaimedJob claimed) {
        JobOptions options = JobOptions.read(claimed.options());
        BullJob<byte[]> job = claimed.job(queue, options.headers());
        String missing = options.backoff().isBuiltIn() ? claimed.missingFeature() : "a custom backoff";
        if (!missing.isEmpty()) {
            return refuse(claimed, job, options, missing);
        }
        if (!claimed.deferredFailure().isEmpty()) {
            return fail(claimed, job, options, new RejectedException(claimed.deferredFailure()));
        }
        MDC.put(JOB_ID, job.id());
        MDC.put(QUEUE, queue);
        try {
            String returned = encode(handler.handle(job), job);
            return new JobResult(claimed, JobResult.Kind.COMPLETED, returned, options.completedRetention(), "");
        } catch (Throwable thrown) {
            return fail(claimed, job, options, thrown);
        } finally {
            MDC.remove(JOB_ID);
            MDC.remove(QUEUE);
        }
    }

    // The work is done, so a result that cannot be stored must not make it run again.
    private String encode(@Nullable Object result, BullJob<?> job) {
        try {
            return result == null ? "null" : new String(json.encode(result), UTF_8);
        } catch (RuntimeException e) {
            LOG.warn("The result of {} is stored as null: {}", job, e.getMessage());
            return "null";
        }
    }

    // It is kept whatever its options say, so that it can be replayed for a Node worker.
    private static JobResult refuse(ClaimedJob claimed, BullJob<?> job, JobOptions options, String feature) {
        String reason = "Not run: this job uses " + feature + ", which Afterword's Java workers lack."
                + " Serve this queue with Node workers only, then replay the job.";
        LOG.error("Refused {}. {}", job, reason);
        String traces = options.stackTraces(claimed.stackTraces(), reason);
        return new JobResult(claimed, JobResult.Kind.REJECTED, reason, JobOptions.KEEP_ALL, traces);
    }

    private static JobResult fail(ClaimedJob claimed, BullJob<?> job, JobOptions options, Throwable thrown) {
        boolean rejected = thrown instanceof RejectedException;
        boolean deliberate = rejected || thrown instanceof RetryAfterException;
        String reason = Texts.line(deliberate ? String.valueOf(thrown.getMessage()) : thrown.toString());
        String traces = options.stackTraces(claimed.stackTraces(), trace(thrown));
        boolean exhausted = job.attempt() >= options.attempts();
        if (job.attempt() == 1 && !deliberate) {
            LOG.warn("Running {} threw", job, thrown);
        }
        if (rejected || exhausted) {
            LOG.warn("Gave up {} on attempt {}: {}", job, job.attempt(), reason);
            JobResult.Kind kind = exhausted ? JobResult.Kind.EXHAUSTED : JobResult.Kind.REJECTED;
            return new JobResult(claimed, kind, reason, options.failedRetention(), traces);
        }
        long wait = thrown instanceof RetryAfterException later
                ? Backoff.boundedMillis(
                        later.delay().toSeconds() * 1000.0 + later.delay().toMillisPart())
                : options.backoff()
                        .millis(job.attempt(), ThreadLocalRandom.current().nextDouble());
        return new JobResult(claimed, JobResult.Kind.RETRY, reason, Long.toString(wait), traces);
    }

    private static String trace(Throwable thrown) {
        var trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.getBuffer().substring(0, Math.min(trace.getBuffer().length(), TRACE_CHARACTERS));
    }
}
