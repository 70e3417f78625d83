package dev.afterword.config.relay;

import dev.afterword.config.Secret;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings for customers' webhook endpoints. They need afterword-webhook.
 *
 * @param key 32 bytes in base64, which encrypt the stored secrets; during a rotation, the new one and the old one
 * @param allow the private ranges that endpoints may reach; none by default
 * @param forwardHeaders the headers of a message that go along; none by default
 * @param proxy the URL of an HTTP proxy, which must itself refuse internal addresses
 * @param maxPerTenant the most endpoints of one tenant; 100 by default
 * @param disableAfter how long every attempt may fail before an endpoint is disabled; 3d by default
 * @param logRetention how long the delivery log is kept; 7d by default
 */
public record EndpointsConfig(
        @Nullable List<Secret> key,
        @Nullable List<String> allow,
        @Nullable List<String> forwardHeaders,
        @Nullable Secret proxy,
        @Nullable Integer maxPerTenant,
        @Nullable Duration disableAfter,
        @Nullable Duration logRetention) {}
