package dev.afterword.kafka;

import static java.util.Objects.requireNonNull;

import dev.afterword.destination.CloudEvents;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes each message to a Kafka topic, and counts it as delivered once all replicas in sync have it. The message's key
 * is the record's key, and its id is the header {@code id}. Immutable: each method returns a copy, and refuses a bad
 * value with {@link IllegalArgumentException}.
 */
public final class Kafka implements Destination {
    private static final Pattern SERVER = Pattern.compile("(\\w+://)?([\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}");
    private static final Pattern TOPIC = Pattern.compile("(?!\\.\\.?$)[\\w.-]{1,249}");

    private final ProducerSettings producer;
    private final @Nullable String topic;
    private final @Nullable CloudEvents cloudEvents;

    private Kafka(ProducerSettings producer, @Nullable String topic, @Nullable CloudEvents cloudEvents) {
        this.producer = producer;
        this.topic = topic;
        this.cloudEvents = cloudEvents;
    }

    /** The bootstrap servers, as {@code host:port} with commas between. */
    public static Kafka at(String servers) {
        List<String> each = Stream.of(
                        requireNonNull(servers, "The Kafka servers are null").split(","))
                .map(String::strip)
                .toList();
        if (each.isEmpty() || !each.stream().allMatch(SERVER.asMatchPredicate())) {
            throw new IllegalArgumentException("The Kafka servers must be host:port, with commas between");
        }
        return new Kafka(new ProducerSettings(String.join(",", each), Map.of()), null, null);
    }

    /** The topic; by default the name of the message's queue. */
    public Kafka topic(String name) {
        if (!TOPIC.matcher(requireNonNull(name, "The topic is null")).matches()) {
            throw new IllegalArgumentException("The topic is not valid: use 1 to 249 letters, digits and . _ -");
        }
        return new Kafka(producer, name, cloudEvents);
    }

    /** A producer property, such as those for TLS and SASL. One that would weaken delivery or order is refused. */
    public Kafka property(String name, String value) {
        return new Kafka(producer.with(name, value), topic, cloudEvents);
    }

    /** Adds the CloudEvents headers of binary mode, with this source. */
    public Kafka cloudEvents(String source) {
        return new Kafka(producer, topic, new CloudEvents(source));
    }

    @Override
    public Sender open() {
        return new KafkaSender(producer, new RecordFactory(topic, cloudEvents));
    }

    @Override
    public String toString() {
        return "Kafka at " + producer.servers() + (topic == null ? "" : ", topic " + topic);
    }
}
