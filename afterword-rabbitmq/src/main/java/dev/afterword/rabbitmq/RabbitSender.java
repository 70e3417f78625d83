package dev.afterword.rabbitmq;

import com.rabbitmq.client.ShutdownSignalException;
import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An open RabbitMQ destination. It connects when it has something to send, and again after any failure. */
final class RabbitSender implements Sender {
    private static final Capacity CAPACITY = new Capacity(2000, 250, 1, Duration.ofSeconds(60));

    private final Broker broker;
    private final String exchange;
    private final @Nullable String routingKey;

    /** Held while connecting and publishing: confirms are numbered in the order of the writes. */
    private final ReentrantLock writing = new ReentrantLock();

    private volatile @Nullable BrokerConnection connection;
    private volatile boolean closed;

    RabbitSender(Broker broker, String exchange, @Nullable String routingKey) {
        this.broker = broker;
        this.exchange = exchange;
        this.routingKey = routingKey;
    }

    @Override
    public Capacity capacity() {
        return CAPACITY;
    }

    @Override
    public void send(List<Delivery> deliveries) throws InterruptedException {
        List<Delivery> batch = deliveries.stream().filter(RabbitSender::isDue).toList();
        // The holder may be stuck in a write to a blocked broker.
        if (!writing.tryLock(CAPACITY.timeout().toSeconds() / 2, TimeUnit.SECONDS)) {
            fail(batch, "it does not read");
            return;
        }
        try {
            connect().publish(batch, this::routingKeyOf);
        } catch (IOException | ShutdownSignalException e) {
            fail(batch, Failures.describe(e));
        } finally {
            writing.unlock();
        }
    }

    private static boolean isDue(Delivery delivery) {
        Duration left = AmqpProperties.delayLeft(delivery.message(), Instant.now());
        if (left.toMillis() <= 0) {
            return true;
        }
        delivery.complete(Outcome.retryAfter(left, "It waits in the outbox until its x-delay has passed"));
        return false;
    }

    // The default exchange routes by queue name alone, so a topic is of use only to a named one.
    private String routingKeyOf(Message<?> message) {
        if (routingKey != null) {
            return routingKey;
        }
        return exchange.isEmpty() || message.topic() == null ? message.queue() : message.topic();
    }

    private void fail(List<Delivery> batch, String cause) {
        Outcome outcome = Outcome.unreachable(broker.problem(cause));
        batch.forEach(delivery -> delivery.complete(outcome));
    }

    private BrokerConnection connect() throws IOException {
        BrokerConnection current = connection;
        if (current == null || !current.isOpen()) {
            if (current != null) {
                current.close();
            }
            current = new BrokerConnection(broker, exchange);
            connection = current;
        }
        if (closed) {
            current.close();
            throw new IOException("The destination is closed");
        }
        return current;
    }

    @Override
    public void probe(String queue) {
        try (var own = new BrokerConnection(broker, exchange)) {
            own.checkTarget(routingKey == null ? queue : routingKey);
        } catch (IOException | ShutdownSignalException e) {
            throw new AfterwordException(broker.problem(Failures.describe(e)), e);
        }
    }

    @Override
    public void close() {
        closed = true;
        BrokerConnection current = connection;
        if (current != null) {
            current.close();
        }
    }
}
