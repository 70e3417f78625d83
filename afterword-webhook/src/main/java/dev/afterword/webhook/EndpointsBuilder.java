package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.Outbox;
import dev.afterword.RouteOptions;
import dev.afterword.support.Limits;
import dev.afterword.support.ServerUrl;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The operator's settings for all {@link Endpoints}. Give the same ones to the application and to its relays. */
public final class EndpointsBuilder {
    private final Outbox outbox;
    private final EndpointKeys keys;
    private AddressPolicy policy = new AddressPolicy(List.of(), InetAddress::getAllByName);
    private UnaryOperator<Webhook> connection = webhook -> webhook;
    private Set<String> forwardedHeaders = Set.of();
    private RouteOptions options = RouteOptions.DEFAULT;
    private int mostPerTenant = 100;
    private Duration disableAfter = Duration.ofDays(3);
    private Duration logRetention = Duration.ofDays(7);

    EndpointsBuilder(Outbox outbox, EndpointKeys keys) {
        this.outbox = requireNonNull(outbox, "The outbox is null");
        this.keys = keys;
    }

    /** Ranges that are not public and that endpoints may reach all the same, such as {@code 10.4.0.0/16}; none by default. */
    public EndpointsBuilder allow(String... ranges) {
        return policy(new AddressPolicy(List.of(ranges), InetAddress::getAllByName));
    }

    EndpointsBuilder policy(AddressPolicy value) {
        policy = value;
        return this;
    }

    /** Sends through this HTTP proxy. It then chooses the addresses, so it must itself refuse the internal ones. */
    public EndpointsBuilder proxy(URI url) {
        ServerUrl.parse("The proxy URL", url.toString(), Map.of("http", 80, "https", 443));
        connection = webhook -> webhook.proxy(url);
        return this;
    }

    /** The headers of a message that go along to endpoints, such as {@code traceparent}; none by default. */
    public EndpointsBuilder forwardHeaders(String... names) {
        forwardedHeaders =
                Stream.of(names).map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toUnmodifiableSet());
        return this;
    }

    /** The retries, concurrency and timeout of each endpoint. A dead letter never blocks a key, as no operator is there to free it. */
    public EndpointsBuilder options(RouteOptions value) {
        options = requireNonNull(value, "The options are null");
        return this;
    }

    /** 100 by default. */
    public EndpointsBuilder maxPerTenant(int count) {
        Limits.checkBetween("The most endpoints of a tenant", count, 1, Integer.MAX_VALUE);
        mostPerTenant = count;
        return this;
    }

    /** How long every attempt may fail before the endpoint is disabled; 3 days by default. */
    public EndpointsBuilder disableAfter(Duration value) {
        disableAfter = Limits.checkPositive("The time until an endpoint is disabled", value);
        return this;
    }

    /** How long the delivery log is kept; 7 days by default. */
    public EndpointsBuilder logRetention(Duration value) {
        logRetention = Limits.checkPositive("The retention of the delivery log", value);
        return this;
    }

    public Endpoints build() {
        return new Endpoints(
                new EndpointSettings(
                        new EndpointSql(outbox),
                        keys,
                        policy,
                        connection,
                        forwardedHeaders,
                        options.withSkipDeadLetters(true),
                        mostPerTenant,
                        disableAfter,
                        logRetention),
                null);
    }
}
