package dev.afterword.bench.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Run;
import dev.afterword.brokers.KafkaBroker;
import dev.afterword.destination.Destination;
import dev.afterword.kafka.Kafka;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic of one partition, on a broker in this JVM. Producers are idempotent, with {@code acks=all}. */
public final class KafkaTopic implements Broker {
    private static final String TOPIC = Afterword.QUEUE.name();
    private static final Map<String, Object> AS_THE_RELAY = Map.of("linger.ms", 0, "batch.size", 65_536);
    private static final byte[] JSON = Message.JSON.getBytes(UTF_8);

    private final KafkaBroker broker = KafkaBroker.start();

    public KafkaTopic() throws Exception {
        broker.createTopic(TOPIC, 1, Map.of());
    }

    @Override
    public Destination destination() {
        return Kafka.at(broker.servers());
    }

    @Override
    public BareClient.Sending client() {
        return client(AS_THE_RELAY);
    }

    /** The client with these settings beside the acknowledgements. */
    public BareClient.Sending client(Map<String, Object> tuning) {
        KafkaProducer<byte[], byte[]> producer = producer(tuning);
        return (payload, id, arrivals) -> send(producer, payload, id, arrivals);
    }

    /** Debezium may record its offset only when the batch is acknowledged. */
    public Debezium debezium(Run run) throws IOException {
        KafkaProducer<byte[], byte[]> producer = producer(AS_THE_RELAY);
        return new Debezium(run, (rows, arrivals) -> {
            rows.forEach(
                    row -> send(producer, row.getString("payload").getBytes(UTF_8), row.getString("id"), arrivals));
            producer.flush();
        });
    }

    @Override
    public void readBack(Arrivals stored, int total) throws InterruptedException {
        var bytes = new ByteArrayDeserializer();
        var partition = new TopicPartition(TOPIC, 0);
        Map<String, Object> settings = Map.of("bootstrap.servers", broker.servers(), "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
            consumer.assign(List.of(partition));
            long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> stored.record(record.value()));
            }
        }
        stored.await(total);
    }

    @Override
    public void stop() throws IOException {
        broker.close();
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, Object> tuning) {
        var bytes = new ByteArraySerializer();
        var settings = new HashMap<>(tuning);
        settings.putAll(Map.of("bootstrap.servers", broker.servers(), "acks", "all", "enable.idempotence", true));
        return new KafkaProducer<>(settings, bytes, bytes);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A message that fails is missing from the arrivals.
    private static void send(KafkaProducer<byte[], byte[]> producer, byte[] payload, String id, Arrivals arrivals) {
        var record = new ProducerRecord<byte[], byte[]>(TOPIC, payload);
        record.headers().add("id", id.getBytes(UTF_8)).add("content-type", JSON);
        producer.send(record, (stored, failure) -> {
            if (failure == null) {
                arrivals.record(payload);
            }
        });
    }
}
