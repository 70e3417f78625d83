package dev.afterword.kafka;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Failures;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each topic a producer whose batches fit into it. When a broker refuses a batch as too large, older clients such as
 * 3.9 split it to {@code batch.size} again, for ever (KAFKA-8350). So {@code batch.size} is held to the topic's
 * {@code max.message.bytes}. Topics with the same batch size share a producer. Thread-safe.
 */
final class Producers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Kafka.class);

    /** Compression causes a split now and then. A batch that cannot fit causes one on every round trip. */
    private static final double MOST_SPLITS_A_SECOND = 2;

    private static final int SHRINK_FACTOR = 8;

    private final ProducerSettings settings;
    private final Map<String, Integer> batchSizes = new ConcurrentHashMap<>();
    private final Map<Integer, Open> bySize = new HashMap<>();
    private boolean closed;

    private record Open(Producer<byte[], byte[]> producer, Metric splitRate) {}

    Producers(ProducerSettings settings) {
        this.settings = settings;
    }

    /** Makes the usual producer now, so that wrong properties are found at the start. */
    void prepare() {
        withBatchSize(settings.batchSize());
    }

    Producer<byte[], byte[]> forTopic(String topic) throws InterruptedException {
        Integer size = batchSizes.get(topic);
        if (size == null) {
            size = Math.min(settings.batchSize(), limitOf(topic).orElse(Integer.MAX_VALUE));
            batchSizes.put(topic, size);
        }
        Open open = withBatchSize(size);
        if ((double) open.splitRate().metricValue() <= MOST_SPLITS_A_SECOND) {
            return open.producer();
        }
        // The topic's limit was lowered, or this user may not read it.
        int tooLarge = size;
        int smaller = limitOf(topic).filter(limit -> limit < tooLarge).orElse(size / SHRINK_FACTOR);
        LOG.warn("The topic {} refuses batches of {} bytes, so they now have at most {}", topic, size, smaller);
        discard(open.producer());
        batchSizes.put(topic, smaller);
        return withBatchSize(smaller).producer();
    }

    /** False once the producer has been discarded, which fails the records that it still held. */
    synchronized boolean isInUse(Producer<byte[], byte[]> producer) {
        return bySize.values().stream().anyMatch(open -> open.producer().equals(producer));
    }

    /** Closes a producer at once. The next send makes a new one. */
    void discard(Producer<byte[], byte[]> producer) {
        synchronized (this) {
            bySize.values().removeIf(open -> open.producer().equals(producer));
        }
        // Not under the lock: closing waits for the producer's thread, whose callbacks ask isInUse.
        producer.close(Duration.ZERO);
    }

    @Override
    public void close() {
        List<Open> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(bySize.values());
        }
        all.forEach(open -> discard(open.producer()));
    }

    private synchronized Open withBatchSize(int bytes) {
        if (closed) {
            throw new IllegalStateException("The destination is closed");
        }
        return bySize.computeIfAbsent(bytes, size -> {
            var producer = new KafkaProducer<>(
                    settings.forProducer(size), new ByteArraySerializer(), new ByteArraySerializer());
            Metric splitRate = producer.metrics().values().stream()
                    .filter(metric -> metric.metricName().name().equals("batch-split-rate"))
                    .findFirst()
                    .orElseThrow();
            return new Open(producer, splitRate);
        });
    }

    /** Empty if the topic is missing, the brokers are down, or this user may write to the topic but not describe it. */
    private Optional<Integer> limitOf(String topic) throws InterruptedException {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try (Admin admin = Admin.create(settings.forAdmin())) {
            var options = new DescribeConfigsOptions().timeoutMs(settings.blockMillis());
            Config config = requireNonNull(admin.describeConfigs(List.of(resource), options)
                    .all()
                    .get()
                    .get(resource));
            return Optional.ofNullable(config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
                    .map(ConfigEntry::value)
                    .map(Integer::valueOf);
        } catch (ExecutionException e) {
            LOG.debug("Could not read the size limit of the topic {}: {}", topic, Failures.describe(e));
            return Optional.empty();
        }
    }
}
