package dev.afterword.internal.relay;

import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A relay's settings, as {@code Relay.Builder} describes them. */
public record Settings(
        Duration lease,
        Duration shutdownGrace,
        Duration pollInterval,
        long memory,
        boolean wakeUps,
        @Nullable Duration retention,
        @Nullable Executor executor) {}
