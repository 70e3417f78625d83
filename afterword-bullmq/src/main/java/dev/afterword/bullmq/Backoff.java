package dev.afterword.bullmq;

import com.fasterxml.jackson.databind.JsonNode;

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

    /** Any other type is a function in a Node worker. */
    boolean isBuiltIn() {
        return type.equals(FIXED) || type.equals(EXPONENTIAL);
    }

    /** The wait after this many failures, where {@code random} runs from 0 to 1. */
    long millis(int failures, double random) {
        long full =
                Checks.boundedMillis(type.equals(FIXED) ? (double) delay : Math.scalb((double) delay, failures - 1));
        return Checks.boundedMillis(full * (1 - jitter * random));
    }
}
