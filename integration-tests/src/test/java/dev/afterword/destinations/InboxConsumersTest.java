package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import dev.afterword.Inbox;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The consumers of docs/brokers.md, each given every message twice. */
class InboxConsumersTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final Inbox inbox = Inbox.on(scene.db.dataSource());
    private final String name = scene.queue.name();

    @BeforeEach
    void createTable() {
        scene.db.execute("create table invoice (body text)");
    }

    private static void invoice(Connection tx, String body) throws SQLException {
        TestDatabase.execute(tx, "insert into invoice values (?)", body);
    }

    private void consume(KafkaConsumer<String, String> consumer) throws SQLException {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
            String id = new String(record.headers().lastHeader("id").value(), UTF_8);
            inbox.once("billing", id, tx -> invoice(tx, record.value()));
        }
        consumer.commitSync();
    }

    private void consume(Channel channel, String queue) throws IOException {
        channel.basicQos(100);
        channel.basicConsume(
                queue,
                false,
                (consumer, delivery) -> {
                    long tag = delivery.getEnvelope().getDeliveryTag();
                    try {
                        String id = delivery.getProperties().getMessageId();
                        inbox.once("billing", id, tx -> invoice(tx, new String(delivery.getBody(), UTF_8)));
                        channel.basicAck(tag, false);
                    } catch (SQLException | RuntimeException e) {
                        channel.basicNack(tag, false, true);
                    }
                },
                consumer -> {});
    }

    @Test
    void aKafkaConsumerActsOnce() throws Exception {
        var topic = scene.db.closing(new KafkaTarget(name, Map.of()));
        deliverTwice(topic);
        var settings = Map.<String, Object>of(
                "bootstrap.servers",
                topic.broker.servers(),
                "group.id",
                "billing",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest");

        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(name));
            while (consumer.assignment().stream().mapToLong(consumer::position).sum() < 6) {
                consume(consumer);
            }
        }

        assertThat(scene.db.column("select body from invoice")).containsExactlyInAnyOrder("0", "1", "2");
    }

    @Test
    void aRabbitMqConsumerActsOnce() throws Exception {
        var rabbit = scene.db.closing(new RabbitTarget(name));
        deliverTwice(rabbit);
        assertThat(rabbit.channel().messageCount(name)).isEqualTo(6);
        scene.stage(scene.draft(3));

        consume(rabbit.channel(), name);

        await().until(() -> scene.db.column("select body from invoice").contains("3"));
        assertThat(scene.db.column("select body from invoice")).containsExactlyInAnyOrder("0", "1", "2", "3");
    }

    private void deliverTwice(Target target) {
        scene.stage(3, scene::draft);
        scene.relay(target.destination());
        scene.awaitCount("completed", 3);
        assertThat(scene.outbox
                        .admin()
                        .replay(Selection.sentMessages().inQueue(name), Replay.DEFAULT)
                        .messages())
                .isEqualTo(3);
        scene.awaitCount("completed", 3);
    }
}
