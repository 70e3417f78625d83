package dev.afterword.bench.contenders;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.afterword.Message;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.brokers.RabbitBroker;
import dev.afterword.destination.Destination;
import dev.afterword.rabbitmq.RabbitMq;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;

/** A durable queue. Messages are persistent and confirmed, and the bare client gives them the relay's properties. */
public final class RabbitQueue implements Broker {
    private static final String QUEUE = Afterword.QUEUE.name();
    private static final int PERSISTENT = 2;
    /** As many as a relay has in flight by default. */
    private static final int IN_FLIGHT = 2_000;

    private final RabbitBroker broker = RabbitBroker.start(Path.of("rabbitmq-server"));
    private final Channel channel;

    public RabbitQueue() throws Exception {
        var factory = new ConnectionFactory();
        factory.setUri(broker.url());
        factory.setAutomaticRecoveryEnabled(false);
        channel = factory.newConnection().createChannel();
        channel.queueDeclare(QUEUE, true, false, false, Map.of());
    }

    @Override
    public Destination destination() {
        return RabbitMq.at(broker.url());
    }

    @Override
    public BareClient.Sending client() throws IOException {
        var room = new Semaphore(IN_FLIGHT);
        var unconfirmed = new ConcurrentSkipListMap<Long, Runnable>();
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> {
                    Map<Long, Runnable> confirmed = unconfirmed.subMap(multiple ? 0 : tag, true, tag, true);
                    confirmed.values().forEach(Runnable::run);
                    room.release(confirmed.size());
                    confirmed.clear();
                },
                (tag, multiple) -> {});
        return (payload, id, arrivals) -> {
            room.acquire();
            unconfirmed.put(channel.getNextPublishSeqNo(), () -> arrivals.record(payload));
            var properties = new AMQP.BasicProperties.Builder()
                    .deliveryMode(PERSISTENT)
                    .messageId(id)
                    .contentType(Message.JSON)
                    .timestamp(Date.from(Instant.now()));
            channel.basicPublish("", QUEUE, true, properties.build(), payload);
        };
    }

    @Override
    public void readBack(Arrivals stored, int total) throws Exception {
        channel.basicConsume(QUEUE, true, (tag, delivery) -> stored.record(delivery.getBody()), tag -> {});
        stored.await(total);
    }

    @Override
    public void stop() throws IOException {
        channel.getConnection().abort();
        broker.close();
    }
}
