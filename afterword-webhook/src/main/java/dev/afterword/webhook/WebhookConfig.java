package dev.afterword.webhook;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import dev.afterword.support.Certificates;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code webhook} settings of a queue in YAML or Spring properties. They describe a {@link Webhook}.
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
        @Nullable Path caFile)
        implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        return path.startWith(path.required("url", url, value -> Webhook.to(value.reveal())))
                .set(
                        "secret",
                        secret,
                        (webhook, secrets) -> webhook.signedWith(
                                secrets.stream().map(Secret::reveal).toArray(String[]::new)))
                .set("timeout", timeout, Webhook::timeout)
                .setEach("headers", headers, Webhook::header)
                .set(
                        "basic-auth",
                        basicAuth,
                        (webhook, auth) -> webhook.basicAuth(
                                path.at("basic-auth").required("user", auth.user(), Secret::reveal),
                                auth.password() == null ? "" : auth.password().reveal()))
                .set("idempotency-header", idempotencyHeader, Webhook::idempotencyHeader)
                .set(
                        "delivered-on",
                        deliveredOn,
                        (webhook, statuses) -> webhook.deliveredOn(
                                statuses.stream().mapToInt(Integer::intValue).toArray()))
                .set("cloud-events", cloudEvents, Webhook::cloudEvents)
                .set("proxy", proxy, (webhook, value) -> webhook.proxy(value.httpUrl()))
                .set("ca-file", caFile, (webhook, file) -> webhook.tls(Certificates.trusting(file)))
                .result();
    }

    /**
     * HTTP basic auth.
     *
     * @param user a secret too, as some services take the API key there
     * @param password empty by default
     */
    public record BasicAuth(@Nullable Secret user, @Nullable Secret password) {}

    /** Offers these settings as {@code webhook}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "webhook";
        }

        @Override
        public Class<WebhookConfig> configType() {
            return WebhookConfig.class;
        }
    }
}
