package dev.afterword.bullmq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.afterword.support.Limits;

/** The {@code backoff} option of a job. Its fields have BullMQ's names. */
record Backoff(String type, long delay, double jitter) {
    static final String FIXED = "fixed";
    static final String EXPONENTIAL = "exponential";

    static Backoff read(JsonNode option) {
        return option.isObject()
                ? new Backoff(
                        option.path("type").asText(FIXED),
                        option.path("delay").asLong(0),
                        option.path("jitter").asDouble(0))
                : new Backoff(FIXED, option.asLong(0), 0);
    }

    /** Whether Java workers can compute it. Any other type names a function that only a Node worker has. */
    boolean isBuiltIn() {
        return type.equals(FIXED) || type.equals(EXPONENTIAL);
    }

    /** The wait after this many failures, where {@code random} runs from 0 to 1. */
    long millis(int failures, double random) {
        long full = boundedMillis(type.equals(FIXED) ? (double) delay : Math.scalb((double) delay, failures - 1));
        return boundedMillis(full * (1 - jitter * random));
    }

    /** Limits a wait that a job asks for to the range that a score in Redis can hold. */
    static long boundedMillis(double millis) {
        return Math.round(Math.max(0, Math.min(millis, (double) Limits.LONGEST.toMillis())));
    }
}
