package dev.afterword.config.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A POST of each payload, with the Standard Webhooks headers.
 *
 * @param url where to post
 * @param secret signs each request; during a rotation, the new one and the old one
 * @param timeout the deadline of an attempt; 15s by default
 * @param headers sent with every request
 * @param basicAuth a user and password, sent with every request
 * @param idempotencyHeader a further header that carries the message id, such as Idempotency-Key
 * @param deliveredOn statuses beside 2xx that count as delivered
 * @param cloudEvents the source to name in CloudEvents headers; without it there are none
 * @param proxy the URL of an HTTP proxy
 * @param caFile the certificates to trust in place of the JVM's, as PEM
 */
public record WebhookConfig(
        @Nullable Secret url,
        @Nullable List<Secret> secret,
        @Nullable Duration timeout,
        @Nullable Map<String, Secret> headers,
        @Nullable BasicAuth basicAuth,
        @Nullable String idempotencyHeader,
        @Nullable List<Integer> deliveredOn,
        @Nullable String cloudEvents,
        @Nullable Secret proxy,
        @Nullable Path caFile) {

    /**
     * HTTP basic auth.
     *
     * @param user a secret too, as some services take the API key there
     * @param password empty by default
     */
    public record BasicAuth(@Nullable Secret user, @Nullable Secret password) {}
}
