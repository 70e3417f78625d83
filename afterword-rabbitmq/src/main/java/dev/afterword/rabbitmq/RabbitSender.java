package dev.afterword.rabbitmq;

import com.rabbitmq.client.ShutdownSignalException;
import dev.afterword.AfterwordException;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An open RabbitMQ destination. It connects when it has something to send, and again after any failure. */
final class RabbitSender implements Sender {
    private static final Capacity CAPACITY = new Capacity(2000, 250, 1, Duration.ofSeconds(60));

    private final Broker broker;
    private final String exchange;
    private final UnaryOperator<String> routingKeys;

    /** Held while connecting and publishing: confirms are numbered in the order of the writes. */
    private final ReentrantLock writing = new ReentrantLock();

    private volatile @Nullable Link link;
    private volatile boolean closed;

    RabbitSender(Broker broker, String exchange, UnaryOperator<String> routingKeys) {
        this.broker = broker;
        this.exchange = exchange;
        this.routingKeys = routingKeys;
    }

    @Override
    public Capacity capacity() {
        return CAPACITY;
    }

    @Override
    public void send(List<Delivery> batch) throws InterruptedException {
        // The holder may be stuck in a write to a blocked broker.
        if (!writing.tryLock(CAPACITY.timeout().toSeconds() / 2, TimeUnit.SECONDS)) {
            fail(batch, "it does not read");
            return;
        }
        try {
            link().publish(batch, routingKeys.apply(batch.get(0).message().queue()));
        } catch (IOException | ShutdownSignalException e) {
            fail(batch, Failures.describe(e));
        } finally {
            writing.unlock();
        }
    }

    private void fail(List<Delivery> batch, String cause) {
        Outcome outcome = Outcome.unreachable(broker.problem(cause));
        batch.forEach(delivery -> delivery.complete(outcome));
    }

    private Link link() throws IOException {
        Link current = link;
        if (current == null || !current.isOpen()) {
            if (current != null) {
                current.close();
            }
            current = new Link(broker, exchange);
            link = current;
        }
        if (closed) {
            current.close();
            throw new IOException("The destination is closed");
        }
        return current;
    }

    @Override
    public void probe(String queue) {
        try (var own = new Link(broker, exchange)) {
            own.checkTarget(routingKeys.apply(queue));
        } catch (IOException | ShutdownSignalException e) {
            throw new AfterwordException(broker.problem(Failures.describe(e)), e);
        }
    }

    @Override
    public void close() {
        closed = true;
        Link current = link;
        if (current != null) {
            current.close();
        }
    }
}
