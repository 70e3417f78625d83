package dev.afterword.bullmq;

import dev.afterword.support.Texts;
import java.time.Instant;
import java.util.Map;

/**
 * A BullMQ job as a handler sees it.
 *
 * @param id the same on every attempt; the message id, if a relay added the job
 * @param headers the message's headers, if a relay added the job
 * @param attempt 1 for the first attempt
 */
public record BullJob<T>(
        String id, String queue, String name, T payload, Map<String, String> headers, Instant addedAt, int attempt) {

    <U> BullJob<U> withPayload(U other) {
        return new BullJob<>(id, queue, name, other, headers, addedAt, attempt);
    }

    /** Leaves out the payload and headers, which may be private. */
    @Override
    public String toString() {
        return "job " + Texts.line(id) + " of " + queue;
    }
}
