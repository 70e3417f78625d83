package dev.afterword.internal.capture;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way to the log.
 *
 * @param headers as JSON
 * @param fault why it makes no valid message, and so a dead letter
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a copy would double the memory
record Captured(
        UUID id,
        String queue,
        @Nullable String key,
        @Nullable String headers,
        String contentType,
        byte[] payload,
        @Nullable String fault) {}
