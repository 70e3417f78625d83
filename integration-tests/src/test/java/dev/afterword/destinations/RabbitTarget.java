package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.afterword.brokers.RabbitBroker;
import dev.afterword.rabbitmq.RabbitMq;
import dev.afterword.test.DestinationContract.Arrival;
import dev.afterword.testsupport.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ServerSocketFactory;

/** A durable RabbitMQ queue, named after ours. */
final class RabbitTarget implements Target {
    final RabbitBroker broker = Brokers.rabbit();
    private TcpProxy front = new TcpProxy(broker.port());
    private final List<GetResponse> received = new ArrayList<>();
    private final String queue;
    private Connection connection;
    private Channel channel;

    RabbitTarget(String queue) throws Exception {
        this.queue = queue;
        channel().queueDeclare(queue, true, false, false, Map.of());
    }

    synchronized Channel channel() throws Exception {
        if (connection == null || !connection.isOpen()) {
            var factory = new ConnectionFactory();
            factory.setUri(broker.url());
            factory.setAutomaticRecoveryEnabled(false);
            connection = factory.newConnection();
            channel = connection.createChannel();
        }
        return channel;
    }

    synchronized List<GetResponse> received() throws Exception {
        for (var next = channel().basicGet(queue, true); next != null; next = channel.basicGet(queue, true)) {
            received.add(next);
        }
        return List.copyOf(received);
    }

    @Override
    public RabbitMq destination() {
        return RabbitMq.at("amqp://127.0.0.1:" + front.port() + "/");
    }

    @Override
    public List<Arrival> arrivals() throws Exception {
        return received().stream()
                .map(one ->
                        new Arrival(UUID.fromString(one.getProps().getMessageId()), new String(one.getBody(), UTF_8)))
                .toList();
    }

    @Override
    public void cut() throws Exception {
        front.close();
    }

    @Override
    public void restore() throws IOException {
        front = new TcpProxy(broker.port(), front.port(), ServerSocketFactory.getDefault());
    }

    @Override
    public synchronized void close() throws Exception {
        front.close();
        connection.abort();
    }
}
