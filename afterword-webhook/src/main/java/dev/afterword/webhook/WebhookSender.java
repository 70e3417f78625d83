package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.CloudEvents;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.destination.ServerUrl;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;

/** An open webhook: makes a signed request of each message. */
final class WebhookSender implements Sender {
    private static final int IN_FLIGHT = Capacity.ONE_BY_ONE.concurrency();

    private final Settings settings;
    private final Network network;
    private final Replies replies;
    private final URI target;
    private final HttpClient client;

    WebhookSender(Settings settings) {
        this.settings = settings;
        network = Network.of(settings);
        replies = new Replies(settings, network);
        ServerUrl url = settings.url;
        // URI cannot hold a host with an underscore; such a one is put back on each request.
        target = URI.create(url.scheme() + "://" + url.host().replace('_', 'x') + ":" + url.port() + url.path()
                + (url.query() == null ? "" : "?" + url.query()));
        client = SharedClients.acquire(network, this);
    }

    @Override
    public Capacity capacity() {
        return settings.factory == null
                ? new Capacity(IN_FLIGHT, IN_FLIGHT, Capacity.NEVER_BLOCKS, settings.timeout)
                : new Capacity(IN_FLIGHT, 1, Integer.MAX_VALUE, settings.timeout);
    }

    @Override
    public void send(List<Delivery> batch) throws Exception {
        for (Delivery delivery : batch) {
            Message<byte[]> message = delivery.message();
            WebhookRequest content = settings.factory == null
                    ? WebhookRequest.asStaged(message)
                    : requireNonNull(settings.factory.build(message), "The request factory returned null");
            new Exchange(delivery, () -> request(message, content), replies, client.getScheduler()).start();
        }
    }

    private Request request(Message<byte[]> message, WebhookRequest content) {
        Request request = client.newRequest(target)
                .method(HttpMethod.POST)
                .headers(headers -> describe(headers, message, content))
                .body(new BytesRequestContent(content.contentType, content.body));
        String host = settings.url.host();
        return host.indexOf('_') < 0 ? request : request.host(host);
    }

    /** From the least trusted source to the most: each replaces what came before. */
    private void describe(HttpFields.Mutable headers, Message<byte[]> message, WebhookRequest content) {
        BiConsumer<String, String> put = (name, value) -> headers.put(name, HeaderRules.asUtf8(value));
        CloudEvents cloudEvents = settings.cloudEvents;
        headers.put(HttpHeader.USER_AGENT, "Afterword");
        message.headers().forEach((name, value) -> {
            if (HeaderRules.messageMaySet(name) && !(cloudEvents != null && CloudEvents.isAttribute(name))) {
                put.accept(name, value);
            }
        });
        if (cloudEvents != null) {
            cloudEvents
                    .attributes(message)
                    .forEach((name, value) -> headers.put("ce-" + name, HeaderRules.percentEncoded(value)));
        }
        settings.headers.forEach(put);
        content.headers.forEach(put);
        sign(headers, message.id().toString(), content.body);
    }

    private void sign(HttpFields.Mutable headers, String id, byte[] body) {
        String timestamp = Long.toString(Instant.now().getEpochSecond());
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
    public void probe(String queue) {
        try {
            network.probe(settings.url);
        } catch (IOException e) {
            throw new AfterwordException(replies.cannotReach(e), e);
        }
    }

    @Override
    public void close() {
        SharedClients.release(network, this);
    }
}
