package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.brokers.KafkaBroker;
import dev.afterword.kafka.Kafka;
import dev.afterword.test.DestinationContract.Arrival;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A topic of three partitions, named after the queue. */
class KafkaTarget implements Target {
    private static final int PARTITIONS = 3;

    final KafkaBroker broker = Brokers.kafka();
    private final List<ConsumerRecord<String, String>> records = new ArrayList<>();
    private final KafkaConsumer<String, String> consumer;

    KafkaTarget(String topic, Map<String, String> settings) throws Exception {
        broker.createTopic(topic, PARTITIONS, settings);
        consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.servers(), "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList());
    }

    static Map<String, String> headers(ConsumerRecord<?, ?> record) {
        return Stream.of(record.headers().toArray())
                .collect(Collectors.toMap(header -> header.key(), header -> new String(header.value(), UTF_8)));
    }

    /** Everything up to the topic's present end. */
    synchronized List<ConsumerRecord<String, String>> records() {
        var ends = consumer.endOffsets(consumer.assignment());
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            consumer.poll(Duration.ofMillis(100)).forEach(records::add);
        }
        return List.copyOf(records);
    }

    @Override
    public Kafka destination() {
        return Kafka.at(broker.servers());
    }

    @Override
    public Kafka impatient() {
        return destination()
                .property("request.timeout.ms", "2000")
                .property("delivery.timeout.ms", "2500")
                .property("max.block.ms", "1500");
    }

    @Override
    public List<Arrival> arrivals() {
        return records().stream()
                .map(record -> new Arrival(UUID.fromString(headers(record).get("id")), record.value()))
                .toList();
    }

    @Override
    public void cut() {
        broker.stop();
    }

    @Override
    public void restore() {
        broker.resume();
    }

    @Override
    public synchronized void close() {
        consumer.close();
    }
}
