package dev.afterword.config.relay;

import dev.afterword.config.Secret;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When to alert, and where.
 *
 * @param maxLag the most lag that any queue may have; 1m by default
 * @param maxDead the most dead letters that any queue may have; 0 by default
 * @param webhook where alerts are posted, in the form that Slack accepts
 */
public record AlertsConfig(
        @Nullable Duration maxLag,
        @Nullable Integer maxDead,
        @Nullable Receiver webhook) {

    /**
     * Where alerts are posted.
     *
     * @param url that of a Slack webhook, or of any service that takes JSON
     */
    public record Receiver(@Nullable Secret url) {}
}
