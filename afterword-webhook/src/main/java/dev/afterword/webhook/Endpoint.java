package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.RateLimit;
import dev.afterword.support.Limits;
import dev.afterword.support.ServerUrl;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A customer's webhook endpoint, as {@link Endpoints} stores it. Each {@code with} method returns a copy.
 *
 * @param name unique among all tenants; its queue is {@code endpoint.NAME}
 * @param tenant it gets only the messages that name this tenant
 * @param topics the topics, or patterns such as {@code order.*}, that it gets
 * @param headers sent with every request
 * @param rate the most attempts in a period, across all relays
 */
public record Endpoint(
        String name,
        String tenant,
        String url,
        List<String> topics,
        Map<String, String> headers,
        @Nullable RateLimit rate) {
    static final String QUEUE_PREFIX = "endpoint.";

    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,99}");
    private static final int URL_CHARACTERS = 2000;
    private static final int MOST_TOPICS = 100;
    private static final int MOST_HEADERS = 20;
    private static final int HEADER_CHARACTERS = 4096;

    public Endpoint {
        if (!NAME.matcher(requireNonNull(name, "The endpoint's name is null")).matches()) {
            throw new IllegalArgumentException(
                    "The endpoint name " + Texts.quote(name) + " is not valid: use 1 to 100 letters, digits and . _ -");
        }
        Limits.checkTenant(requireNonNull(tenant, "The tenant is null"));
        Limits.checkBetween(
                "The length of the URL", requireNonNull(url, "The URL is null").length(), 1, URL_CHARACTERS);
        Webhook.to(url);
        topics = topics.stream().distinct().toList();
        Limits.checkBetween("The number of topics", topics.size(), 1, MOST_TOPICS);
        topics.forEach(Limits::checkTopicPattern);
        Limits.checkBetween("The number of headers", headers.size(), 0, MOST_HEADERS);
        headers.forEach(HeaderRules::check);
        int size = headers.entrySet().stream()
                .mapToInt(header -> header.getKey().length() + header.getValue().length())
                .sum();
        Limits.checkBetween("The size of the headers", size, 0, HEADER_CHARACTERS);
        headers = Map.copyOf(headers);
        if (rate != null && rate.name() != null) {
            throw new IllegalArgumentException("An endpoint's rate cannot be a shared one");
        }
    }

    public static Endpoint of(String name, String tenant, String url, String... topics) {
        return new Endpoint(name, tenant, url, List.of(topics), Map.of(), null);
    }

    public Endpoint withUrl(String value) {
        return new Endpoint(name, tenant, value, topics, headers, rate);
    }

    public Endpoint withTopics(List<String> values) {
        return new Endpoint(name, tenant, url, values, headers, rate);
    }

    public Endpoint withHeaders(Map<String, String> values) {
        return new Endpoint(name, tenant, url, topics, values, rate);
    }

    /** Null for no limit. */
    public Endpoint withRate(@Nullable RateLimit value) {
        return new Endpoint(name, tenant, url, topics, headers, value);
    }

    public String queue() {
        return QUEUE_PREFIX + name;
    }

    /** The URL's scheme, host and port, which unlike the rest hold no secret. */
    public String origin() {
        return parsedUrl().toString();
    }

    ServerUrl parsedUrl() {
        return ServerUrl.parse("The URL", url, Map.of("http", 80, "https", 443));
    }

    /** Leaves out the URL and the headers, which may hold secrets. */
    @Override
    public String toString() {
        return "endpoint " + name;
    }

    /**
     * An endpoint and how it is doing.
     *
     * @param disabledBecause null while it is enabled
     * @param failingSince its first failed attempt since the last delivery, if there is one
     */
    public record State(
            Endpoint endpoint,
            Instant createdAt,
            @Nullable String disabledBecause,
            @Nullable Instant failingSince) {}

    /**
     * One line of the delivery log.
     *
     * @param id give the last one of a page to {@link Endpoints#attempts} for the next page
     * @param status null if no reply came
     * @param snippet the start of the reply's body, or why there was no reply
     */
    public record Attempt(
            long id,
            String endpoint,
            UUID messageId,
            @Nullable String topic,
            int number,
            Instant at,
            Duration duration,
            boolean delivered,
            @Nullable Integer status,
            String snippet) {}

    /** The payload of {@link Endpoints#DISABLED}. */
    public record Disabled(String endpoint, String tenant, String reason) {}
}
