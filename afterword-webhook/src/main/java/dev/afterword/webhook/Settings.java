package dev.afterword.webhook;

import dev.afterword.destination.CloudEvents;
import dev.afterword.support.ServerUrl;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings of a {@link Webhook}. Each change is made on a new copy, so an instance that is in use never
 * changes.
 */
final class Settings {
    final ServerUrl url;
    final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    List<WebhookSecret> secrets = List.of();
    List<String> credentials = List.of();
    Set<Integer> delivered = Set.of();
    Duration timeout = Duration.ofSeconds(15);

    @Nullable
    String idempotencyHeader;

    @Nullable
    CloudEvents cloudEvents;

    @Nullable
    ServerUrl proxy;

    @Nullable
    SSLContext tls;

    WebhookRequest.@Nullable Factory<byte[]> factory;

    /** Set for a customer's endpoint, which may not reach every address. */
    @Nullable
    AddressPolicy policy;

    Settings(ServerUrl url) {
        this.url = url;
    }

    Settings copy() {
        var copy = new Settings(url);
        copy.headers.putAll(headers);
        copy.secrets = secrets;
        copy.credentials = credentials;
        copy.delivered = delivered;
        copy.timeout = timeout;
        copy.idempotencyHeader = idempotencyHeader;
        copy.cloudEvents = cloudEvents;
        copy.proxy = proxy;
        copy.tls = tls;
        copy.factory = factory;
        copy.policy = policy;
        return copy;
    }
}
