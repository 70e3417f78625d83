package dev.afterword.internal.relay;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;

/** What the parts of one relay share. */
record Context(
        Settings settings,
        Events events,
        Executor executor,
        ScheduledExecutorService timer,
        Holdings holdings,
        Signal poller,
        Signal settler,
        Signal heartbeat) {}
