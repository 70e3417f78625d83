package dev.afterword.test;

import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message that a committed transaction published. Its fate at a subscriber is among that queue's {@link Staged}. */
public record Published<T>(
        UUID id, T payload, @Nullable String key, @Nullable String tenant, Map<String, String> headers) {}
