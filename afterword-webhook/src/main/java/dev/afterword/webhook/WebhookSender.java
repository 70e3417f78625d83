package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.CloudEvents;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.MessageHeaders;
import dev.afterword.destination.Sender;
import dev.afterword.support.ServerUrl;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.PreEncodedHttpField;

/** The sender of a {@link Webhook}. It makes a signed request of each message. */
final class WebhookSender implements Sender {
    private static final int IN_FLIGHT = Capacity.ONE_BY_ONE.concurrency();
    private static final HttpField USER_AGENT = new PreEncodedHttpField(HttpHeader.USER_AGENT, "Afterword");

    private final Settings settings;
    private final Network network;
    private final Replies replies;
    private final URI target;
    private final HttpField host;
    private final List<HttpField> ownHeaders;
    private final HttpClient client;

    WebhookSender(Settings settings) {
        this.settings = settings;
        network = Network.of(settings);
        replies = new Replies(settings, network);
        ServerUrl url = settings.url;
        // URI cannot hold a host name with an underscore, so the host is set on each request instead.
        target = URI.create(url.scheme() + "://host.invalid:" + url.port() + url.path()
                + (url.query() == null ? "" : "?" + url.query()));
        // Left to itself, the client parses the URL twice for each request to make this.
        boolean usualPort = url.port() == HttpClient.normalizePort(url.scheme(), -1);
        host = new PreEncodedHttpField(HttpHeader.HOST, url.host() + (usualPort ? "" : ":" + url.port()));
        ownHeaders = settings.headers.entrySet().stream()
                .map(header -> field(header.getKey(), header.getValue()))
                .toList();
        client = SharedClients.acquire(network, this);
    }

    @Override
    public Capacity capacity() {
        return settings.factory == null
                ? new Capacity(IN_FLIGHT, IN_FLIGHT, Capacity.NEVER_BLOCKS, settings.timeout)
                : new Capacity(IN_FLIGHT, 1, Integer.MAX_VALUE, settings.timeout);
    }

    @Override
    @SuppressWarnings("try") // the scope is there only to be closed
    public void send(List<Delivery> batch) throws Exception {
        long endsAt = System.nanoTime() + settings.timeout.toNanos();
        for (Delivery delivery : batch) {
            Message<byte[]> message = delivery.message();
            WebhookRequest content = settings.factory == null
                    ? WebhookRequest.asStaged(message)
                    : requireNonNull(settings.factory.build(message), "The request factory returned null");
            try (var context = delivery.enterContext()) {
                new Exchange(
                                delivery,
                                () -> request(message, content),
                                replies.to(content),
                                client.getScheduler(),
                                endsAt)
                        .start();
            }
        }
    }

    private Request request(Message<byte[]> message, WebhookRequest content) {
        return client.newRequest(target)
                .host(settings.url.host())
                .method(HttpMethod.POST)
                .headers(headers -> describe(headers, message, content))
                .body(new BytesRequestContent(content.contentType, content.body));
    }

    /** Sets the headers from the least trusted source to the most, so that a later one replaces an earlier one. */
    private void describe(HttpFields.Mutable headers, Message<byte[]> message, WebhookRequest content) {
        CloudEvents cloudEvents = settings.cloudEvents;
        headers.add(host).add(USER_AGENT);
        message.headers().forEach((name, value) -> {
            if (HeaderRules.messageMaySet(name) && !(cloudEvents != null && CloudEvents.isAttribute(name))) {
                headers.put(field(name, value));
            }
        });
        if (message.topic() != null) {
            headers.put(field(MessageHeaders.TOPIC, message.topic()));
        }
        if (cloudEvents != null) {
            cloudEvents
                    .attributes(message)
                    .forEach((name, value) -> headers.put("ce-" + name, HeaderRules.percentEncoded(value)));
        }
        ownHeaders.forEach(headers::put);
        content.headers.forEach((name, value) -> headers.put(field(name, value)));
        sign(headers, message.id().toString(), content.body);
    }

    /** The client writes one byte for each character, so this puts the text's UTF-8 on the wire. */
    private static HttpField field(String name, String value) {
        return new HttpField(name, new String(value.getBytes(UTF_8), ISO_8859_1));
    }

    private void sign(HttpFields.Mutable headers, String id, byte[] body) {
        String timestamp = Long.toString(System.currentTimeMillis() / 1000);
        if (settings.idempotencyHeader != null) {
            headers.put(settings.idempotencyHeader, id);
        }
        headers.add(HeaderRules.ID, id).add(HeaderRules.TIMESTAMP, timestamp);
        if (!settings.secrets.isEmpty()) {
            var signatures = new StringJoiner(" ");
            settings.secrets.forEach(secret -> signatures.add(secret.sign(id, timestamp, body)));
            headers.add(HeaderRules.SIGNATURE, signatures.toString());
        }
    }

    @Override
    public void probe(String queue) throws InterruptedException {
        Request toRoot = client.newRequest(target.resolve("/"))
                .host(settings.url.host())
                .headers(headers -> headers.add(host).add(USER_AGENT));
        try {
            Probe.check(client, toRoot, network);
        } catch (ExecutionException e) {
            throw new AfterwordException(replies.cannotReach(Objects.requireNonNullElse(e.getCause(), e)));
        } catch (IOException | TimeoutException e) {
            throw new AfterwordException(replies.cannotReach(e));
        }
    }

    @Override
    public void close() {
        SharedClients.release(network, this);
    }
}
