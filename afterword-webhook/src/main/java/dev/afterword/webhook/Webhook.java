package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.JsonCodec;
import dev.afterword.RouteOptions;
import dev.afterword.destination.CloudEvents;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.support.ServerUrl;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;

/**
 * POSTs each message's payload to a URL, with the Standard Webhooks headers. Any 2xx is a delivery, and redirects are
 * not followed. Immutable: each method returns a copy, and refuses a bad value with {@link IllegalArgumentException}.
 */
public final class Webhook implements Destination {
    private final Settings settings;

    private Webhook(Settings settings) {
        this.settings = settings;
    }

    /** A user and password in the URL become basic auth. No log or error shows more of it than host and port. */
    public static Webhook to(String url) {
        var parsed = ServerUrl.parse("The webhook URL", url, Map.of("http", 80, "https", 443));
        var webhook = new Webhook(new Settings(parsed));
        String user = parsed.user();
        return user == null ? webhook : webhook.basicAuth(user, parsed.password());
    }

    public static Webhook to(URI url) {
        return to(requireNonNull(url, "The webhook URL is null").toString());
    }

    /** Signs with each of these secrets ({@code whsec_…}); give the new and the old one during a rotation. */
    public Webhook signedWith(String... secrets) {
        List<WebhookSecret> parsed = WebhookSecret.parseAll(secrets);
        return with(copy -> copy.secrets = parsed);
    }

    /** The deadline of an attempt, from connecting to the end of the reply; 15s by default. A route's own wins. */
    public Webhook timeout(Duration value) {
        RouteOptions.DEFAULT.withTimeout(requireNonNull(value, "The timeout is null"));
        return with(copy -> copy.timeout = value);
    }

    /** Sends this header with every request. It wins over a message's header of that name. */
    public Webhook header(String name, String value) {
        HeaderRules.check(name, value);
        return with(copy -> copy.headers.put(name, value));
    }

    /** HTTP basic auth, sent with every request. The password may be empty. */
    public Webhook basicAuth(String user, String password) {
        if (requireNonNull(user, "The user is null").contains(":")) {
            throw new IllegalArgumentException("The user of basic auth cannot hold a colon");
        }
        requireNonNull(password, "The password is null; give an empty one if there is none");
        return header("Authorization", "Basic " + HeaderRules.basicToken(user, password))
                .with(copy -> copy.credentials = List.of(user, password));
    }

    /** Also sends the message id in this header, such as {@code Idempotency-Key}. */
    public Webhook idempotencyHeader(String name) {
        HeaderRules.check(name, "");
        return with(copy -> copy.idempotencyHeader = name);
    }

    /** Statuses beside 2xx that count as delivered, such as the 409 with which some receivers answer a repeat. */
    public Webhook deliveredOn(int... statuses) {
        for (int status : statuses) {
            if (status < 200 || status > 599) {
                throw new IllegalArgumentException("A status must be from 200 to 599, but is " + status);
            }
        }
        return with(copy -> copy.delivered = IntStream.of(statuses).boxed().collect(Collectors.toUnmodifiableSet()));
    }

    /** Adds the CloudEvents headers of binary mode, with this source. */
    public Webhook cloudEvents(String source) {
        return with(copy -> copy.cloudEvents = new CloudEvents(source));
    }

    /** Goes through this HTTP proxy, whose URL may hold a user and password. By default the JVM's settings apply. */
    public Webhook proxy(URI url) {
        String text = requireNonNull(url, "The proxy URL is null").toString();
        return with(copy -> copy.proxy = ServerUrl.parse("The proxy URL", text, Map.of("http", 80, "https", 443)));
    }

    /** Whom to trust and which certificate to show; the JVM's default otherwise. Host names are always checked. */
    public Webhook tls(SSLContext context) {
        requireNonNull(context, "The TLS context is null");
        return with(copy -> copy.tls = context);
    }

    /** Builds the body for each attempt, from the payload read as this type; {@code byte[].class} leaves it as it is. */
    public <T> Webhook builtBy(Class<T> type, WebhookRequest.Factory<T> factory) {
        return builtBy(type, JsonCodec.standard(), factory);
    }

    /** As {@link #builtBy(Class, WebhookRequest.Factory)}, for an outbox with a codec of its own. */
    public <T> Webhook builtBy(Class<T> type, JsonCodec json, WebhookRequest.Factory<T> factory) {
        requireNonNull(type, "The payload type is null");
        requireNonNull(json, "The JSON codec is null");
        requireNonNull(factory, "The request factory is null");
        return with(copy -> copy.factory = message -> {
            Object payload = type == byte[].class ? message.payload() : json.decode(message.payload(), type);
            return factory.build(message.withPayload(type.cast(payload)));
        });
    }

    Webhook restrictedBy(AddressPolicy policy) {
        return with(copy -> copy.policy = policy);
    }

    @Override
    public Sender open() {
        return new WebhookSender(settings);
    }

    @Override
    public String toString() {
        return "webhook to " + settings.url;
    }

    private Webhook with(Consumer<Settings> change) {
        Settings copy = settings.copy();
        change.accept(copy);
        return new Webhook(copy);
    }
}
