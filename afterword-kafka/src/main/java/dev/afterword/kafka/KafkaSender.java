package dev.afterword.kafka;

import dev.afterword.AfterwordException;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** An open Kafka destination, with one producer. */
final class KafkaSender implements Sender {
    private static final int IN_FLIGHT = 8000;
    private static final int BATCH = 500;

    private final ProducerSettings settings;
    private final Records records;
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean closed;

    KafkaSender(ProducerSettings settings, Records records) {
        this.settings = settings;
        this.records = records;
        try {
            producer();
        } catch (KafkaException e) {
            // A name that does not resolve yet is an outage; the client has no type of its own for it.
            if (!Failures.describe(e).contains("No resolvable bootstrap")) {
                throw new AfterwordException("The Kafka producer's properties are not valid: " + cause(e));
            }
        }
    }

    @Override
    public Capacity capacity() {
        return new Capacity(IN_FLIGHT, BATCH, 1, settings.deadline());
    }

    @Override
    public void send(List<Delivery> batch) {
        var outage = new AtomicReference<@Nullable Outcome>();
        for (Delivery delivery : batch) {
            // Each further record would wait as long again for the same answer.
            Outcome known = outage.get();
            if (known != null) {
                delivery.complete(known);
            } else {
                write(delivery, outage);
            }
        }
    }

    private void write(Delivery delivery, AtomicReference<@Nullable Outcome> outage) {
        Producer<byte[], byte[]> writer = null;
        try {
            writer = producer();
            var unused = writer.send(records.of(delivery.message()), (written, failure) -> {
                Outcome outcome = failure == null ? Outcome.delivered() : outcomeOf(failure, delivery);
                if (outcome instanceof Outcome.Unreachable) {
                    outage.set(outcome);
                }
                delivery.complete(outcome);
            });
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            // Thrown, and not called back, it means that the producer itself is broken.
            discard(writer);
            Outcome outcome = Outcome.unreachable(cannotWrite(delivery.message().queue(), e));
            outage.set(outcome);
            delivery.complete(outcome);
        }
    }

    private Outcome outcomeOf(Exception failure, Delivery delivery) {
        String error = cannotWrite(delivery.message().queue(), failure);
        if (failure instanceof RecordTooLargeException
                || failure instanceof RecordBatchTooLargeException
                || failure instanceof InvalidRecordException) {
            return Outcome.rejected(error);
        }
        // The producer has retried what is retriable for its whole delivery timeout.
        return failure instanceof RetriableException
                        || failure instanceof AuthenticationException
                        || failure instanceof AuthorizationException
                ? Outcome.unreachable(error)
                : Outcome.retry(error);
    }

    private String cannotWrite(String queue, Throwable failure) {
        return "Cannot write to the topic " + records.topicOf(queue) + " at " + settings + ": " + cause(failure);
    }

    // The JAAS parser quotes the word at which it stopped, which may be the password.
    private static String cause(Throwable failure) {
        boolean quotesLogin = Stream.of(Failures.root(failure).getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
        return quotesLogin
                ? "sasl.jaas.config must read: LoginModule required name=\"value\" ...;"
                : Failures.describe(failure);
    }

    private synchronized Producer<byte[], byte[]> producer() {
        if (closed) {
            throw new IllegalStateException("The destination is closed");
        }
        if (producer == null) {
            producer =
                    new KafkaProducer<>(settings.forProducer(), new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    private synchronized void discard(@Nullable Producer<byte[], byte[]> broken) {
        if (broken != null && broken.equals(producer)) {
            producer = null;
            broken.close(Duration.ZERO);
        }
    }

    /** Asks through an admin client, as a producer's question would create a missing topic. */
    @Override
    public void probe(String queue) throws InterruptedException {
        try (Admin admin = Admin.create(settings.forAdmin())) {
            var options = new DescribeTopicsOptions().timeoutMs(settings.blockMillis());
            admin.describeTopics(List.of(records.topicOf(queue)), options)
                    .allTopicNames()
                    .get();
        } catch (ExecutionException | KafkaException e) {
            throw new AfterwordException(cannotWrite(queue, e));
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        discard(producer);
    }
}
