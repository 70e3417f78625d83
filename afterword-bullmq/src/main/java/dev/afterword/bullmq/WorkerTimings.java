package dev.afterword.bullmq;

import java.time.Duration;

/** The times and limits by which workers lock jobs and recover stalled ones. See {@link Workers.Builder}. */
record WorkerTimings(Duration lock, Duration stalledCheck, int maxStalls, Duration shutdownGrace) {}
