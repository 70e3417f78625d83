package dev.afterword.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.support.ServerUrl;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Publishes each message as persistent and mandatory, and counts it as delivered once the broker has routed and
 * confirmed it. It declares nothing. Immutable: each method returns a copy, and refuses a bad value with
 * {@link IllegalArgumentException}.
 */
public final class RabbitMq implements Destination {
    private static final int NAME_BYTES = 255;

    private final Broker broker;
    private final String exchange;
    private final @Nullable String routingKey;

    private RabbitMq(Broker broker, String exchange, @Nullable String routingKey) {
        this.broker = broker;
        this.exchange = exchange;
        this.routingKey = routingKey;
    }

    /** A URL such as {@code amqps://user:password@host/vhost}. No log or error shows more of it than host and port. */
    public static RabbitMq at(String url) {
        var parsed = ServerUrl.parse("The RabbitMQ URL", url, Map.of("amqp", 5672, "amqps", 5671));
        if (parsed.path().lastIndexOf('/') > 0) {
            throw new IllegalArgumentException("The RabbitMQ URL's path is one virtual host; write a / in it as %2F");
        }
        if (parsed.query() != null) {
            throw new IllegalArgumentException("The RabbitMQ URL takes no settings after a ?");
        }
        return new RabbitMq(new Broker(parsed, null), "", null);
    }

    /** The exchange; by default the nameless one, which routes to the RabbitMQ queue that the routing key names. */
    public RabbitMq exchange(String name) {
        return new RabbitMq(broker, checked("The exchange", name), routingKey);
    }

    /** The routing key; by default the message's queue, or on a named exchange the topic that it was published to. */
    public RabbitMq routingKey(String key) {
        return new RabbitMq(broker, exchange, checked("The routing key", key));
    }

    /** Whom to trust and which certificate to show; the JVM's default otherwise. Host names are always checked. */
    public RabbitMq tls(SSLContext context) {
        if (!broker.secure()) {
            throw new IllegalArgumentException("TLS settings need a URL that starts with amqps://");
        }
        return new RabbitMq(
                new Broker(broker.url(), requireNonNull(context, "The TLS context is null")), exchange, routingKey);
    }

    @Override
    public Sender open() {
        return new RabbitSender(broker, exchange, routingKey);
    }

    @Override
    public String toString() {
        return "RabbitMQ at " + broker.url() + (exchange.isEmpty() ? "" : ", exchange " + exchange);
    }

    private static String checked(String what, String name) {
        if (requireNonNull(name, () -> what + " is null").getBytes(UTF_8).length > NAME_BYTES) {
            throw new IllegalArgumentException(what + " is longer than " + NAME_BYTES + " bytes");
        }
        return name;
    }
}
