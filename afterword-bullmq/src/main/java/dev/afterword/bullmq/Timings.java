package dev.afterword.bullmq;

import java.time.Duration;

/** How workers hold and recover jobs. See {@link Workers.Builder}. */
record Timings(Duration lock, Duration stalledCheck, int maxStalls, Duration shutdownGrace) {}
