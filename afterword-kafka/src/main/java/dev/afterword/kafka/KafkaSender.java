package dev.afterword.kafka;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * The sender of a {@link Kafka} destination. It hands records to a producer, and turns each acknowledgement or error
 * into an outcome.
 */
final class KafkaSender implements Sender {
    private static final int IN_FLIGHT = 8000;
    private static final int BATCH = 500;

    private final ProducerSettings settings;
    private final RecordFactory records;
    private final Producers producers;

    KafkaSender(ProducerSettings settings, RecordFactory records) {
        this.settings = settings;
        this.records = records;
        producers = new Producers(settings);
        try {
            producers.prepare();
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
    public void send(List<Delivery> batch) throws InterruptedException {
        String queue = batch.get(0).message().queue();
        Producer<byte[], byte[]> producer = null;
        int handedOver = 0;
        var outage = new AtomicReference<@Nullable Outcome>();
        try {
            producer = producers.forTopic(records.topicOf(queue));
            // After one record has waited in vain for the brokers, each further one would wait as long again.
            for (; handedOver < batch.size() && outage.get() == null; handedOver++) {
                write(producer, batch.get(handedOver), outage);
            }
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException | IllegalStateException e) {
            // A record's own failure goes to its callback. One that is thrown means that the producer is broken.
            if (producer != null) {
                producers.discard(producer);
            }
            outage.set(Outcome.unreachable(cannotWrite(queue, e)));
        }
        batch.subList(handedOver, batch.size()).forEach(delivery -> delivery.complete(requireNonNull(outage.get())));
    }

    @SuppressWarnings("try") // the scope is there only to be closed
    private void write(
            Producer<byte[], byte[]> producer, Delivery delivery, AtomicReference<@Nullable Outcome> outage) {
        try (var context = delivery.enterContext()) {
            var unused = producer.send(records.of(delivery.message()), (written, failure) -> {
                Outcome outcome = failure == null ? Outcome.delivered() : outcomeOf(failure, producer, delivery);
                if (outcome instanceof Outcome.Unreachable) {
                    outage.set(outcome);
                }
                delivery.complete(outcome);
            });
        }
    }

    private Outcome outcomeOf(Exception failure, Producer<byte[], byte[]> producer, Delivery delivery) {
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
                        || !producers.isInUse(producer)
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
    public void close() {
        producers.close();
    }
}
