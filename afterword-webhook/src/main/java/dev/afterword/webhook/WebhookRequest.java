package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import java.util.LinkedHashMap;
import java.util.Map;

/** The body and extra headers of one attempt, made at send time. Immutable. */
public final class WebhookRequest {
    final byte[] body;
    final String contentType;
    final Map<String, String> headers;

    private WebhookRequest(byte[] body, String contentType, Map<String, String> headers) {
        this.body = body;
        this.contentType = contentType;
        this.headers = headers;
    }

    /** These bytes are signed and sent; they are not copied. */
    public static WebhookRequest of(byte[] body, String contentType) {
        HeaderRules.checkValue("Content-Type", contentType);
        return new WebhookRequest(requireNonNull(body, "The body is null"), contentType, Map.of());
    }

    public static WebhookRequest json(String body) {
        return of(requireNonNull(body, "The body is null").getBytes(UTF_8), Message.JSON);
    }

    static WebhookRequest asStaged(Message<byte[]> message) {
        return new WebhookRequest(message.payload(), message.contentType(), Map.of());
    }

    /** Adds a header, such as a fresh token. It wins over the webhook's and the message's of that name. */
    public WebhookRequest withHeader(String name, String value) {
        HeaderRules.check(name, value);
        var more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return new WebhookRequest(body, contentType, more);
    }

    /** Builds the request of an attempt. It may block, and what it throws means what it would from a handler. */
    @FunctionalInterface
    public interface Factory<T> {
        WebhookRequest build(Message<T> message) throws Exception;
    }
}
