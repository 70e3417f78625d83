package dev.afterword.bullmq;

import dev.afterword.RejectedException;
import dev.afterword.RetryAfterException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a BullMQ job, on any of many threads. What it returns is stored as the job's return value. A throw retries by
 * the job's own options; {@link RetryAfterException} and {@link RejectedException} say when, or never.
 */
@FunctionalInterface
public interface JobHandler<T> {
    @Nullable
    Object handle(BullJob<T> job) throws Exception;
}
