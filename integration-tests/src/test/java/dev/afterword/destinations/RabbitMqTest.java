package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Relay;
import dev.afterword.rabbitmq.RabbitMq;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RabbitMqTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final String name = scene.queue.name();
    private RabbitTarget rabbit;

    @BeforeEach
    void declareQueue() throws Exception {
        rabbit = scene.db.closing(new RabbitTarget(name));
    }

    @Test
    void aMessageIsPersistentAndCarriesItsIdKeyAndHeaders() throws Exception {
        UUID id = scene.stage(scene.draft("<paid/>")
                .withContentType("text/xml")
                .withKey("Zoë")
                .withHeader("tenant", "é")
                .withHeader("CC", "pat@example.com"));

        scene.relay(rabbit.destination());

        scene.awaitCount("completed", 1);
        var properties = rabbit.received().get(0).getProps();
        assertThat(properties.getDeliveryMode()).isEqualTo(2);
        assertThat(properties.getMessageId()).isEqualTo(id.toString());
        assertThat(properties.getContentType()).isEqualTo("text/xml");
        assertThat(new TreeMap<>(properties.getHeaders())).hasToString("{afterword-key=Zoë, tenant=é}");
    }

    @Test
    void aMissingExchangeAndThenAMissingBindingAreFailedAttempts() throws Exception {
        RabbitMq destination = rabbit.destination().exchange(name).routingKey("paid");
        assertThatThrownBy(() -> scene.probe(destination)).hasMessageContaining("no exchange");
        List<UUID> ids = scene.stage(20, scene::draft);
        scene.relay(destination, Scene.quickRetry(1000));
        assertThat(scene.awaitError(ids.get(0))).contains("no exchange");

        rabbit.channel().exchangeDeclare(name, "direct");
        await().until(() -> scene.awaitError(ids.get(0)).contains("unroutable"));
        assertThat(scene.count("completed")).isZero();
        rabbit.channel().queueBind(name, name, "paid");

        scene.awaitCount("completed", ids.size());
        assertThat(rabbit.ids()).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void theOutboxWaitsOutAnXDelaySoThatNoExchangeHasTo() throws Exception {
        UUID id = scene.stage(scene.draft(1).withHeader("x-delay", "1500"));

        scene.relay(rabbit.destination());

        scene.awaitCount("completed", 1);
        assertThat(Instant.now())
                .isAfter(((Timestamp) scene.field(id, "created_at")).toInstant().plusMillis(1500));
        assertThat(rabbit.received())
                .singleElement()
                .satisfies(one -> assertThat(one.getProps().getHeaders()).isNull());
    }

    @Test
    void aNamedExchangeRoutesAPublishedMessageByItsTopic() throws Exception {
        rabbit.channel().exchangeDeclare(name, "direct");
        rabbit.channel().queueBind(name, name, "order.paid");
        scene.publish("order.paid");

        scene.relay(rabbit.destination().exchange(name));

        scene.awaitCount("completed", 1);
        assertThat(new TreeMap<>(rabbit.received().get(0).getProps().getHeaders()))
                .hasToString("{afterword-tenant=acme, afterword-topic=order.paid}");
    }

    @Test
    void aFullQueueThatRefusesCostsAnAttempt() throws Exception {
        var limit = Map.<String, Object>of("x-max-length", 1, "x-overflow", "reject-publish");
        rabbit.channel().queueDeclare(name + ".small", true, false, false, limit);
        List<UUID> ids = scene.stage(2, scene::draft);

        scene.relay(rabbit.destination().routingKey(name + ".small"));

        assertThat(scene.awaitError(ids.get(1))).contains("nack");
        scene.awaitCount("completed", 1);
    }

    @Test
    void aMessageThatIsTooLargeIsADeadLetterAndCostsTheOthersNothing() throws Exception {
        List<UUID> ids =
                scene.stage(200, n -> n == 100 ? scene.draftOfSize(Brokers.RABBIT_MESSAGE_BYTES + 1) : scene.draft(n));

        scene.relay(rabbit.destination());

        scene.awaitCount("completed", 199);
        scene.awaitCount("failed", 1);
        assertThat(scene.awaitError(ids.get(100))).contains("larger than");
        assertThat(new HashSet<>(rabbit.ids())).hasSize(199);
    }

    @Test
    void aWrongPasswordSpendsNoAttemptAndIsNotShown() {
        scene.stage(scene.draft(1));
        try (Relay relay = scene.relay(RabbitMq.at(rabbit.broker.url().replace(":guest@", ":hidden@")))) {
            assertThat(scene.awaitBreaker(relay)).contains("ACCESS_REFUSED").doesNotContain("hidden");
        }

        scene.relay(RabbitMq.at(rabbit.broker.url() + "/%2F"));

        scene.awaitCount("completed", 1);
    }

    @Test
    void aBlockedBrokerOpensTheBreakerEvenWithAWriteStuck() throws Exception {
        RabbitMq direct = RabbitMq.at(rabbit.broker.url());
        List<UUID> ids;
        rabbit.broker.control("set_vm_memory_high_watermark", "0");
        try {
            ids = scene.stage(30, n -> scene.draftOfSize(500_000));
            try (Relay closedWhileStuck = scene.relay(direct)) {
                assertThat(scene.awaitBreaker(closedWhileStuck)).contains("blocks publishers: low on memory");
            }
            assertThat(scene.awaitBreaker(scene.relay(direct))).contains("blocks publishers");
        } finally {
            rabbit.broker.control("set_vm_memory_high_watermark", "0.4");
        }

        scene.awaitCount("completed", ids.size());
        rabbit.awaitAll(ids);
    }

    @Test
    void nothingIsLostWhenTheBrokerIsKilledThreeTimesUnderLoad() throws Exception {
        // The broker writes a new queue's definition to disk up to two seconds late, and a kill would lose it.
        rabbit.broker.control("eval", "mnesia:sync_log().");
        Relay relay = scene.relay(RabbitMq.at(rabbit.broker.url()), Scene.NO_SECOND_CHANCE.withConcurrency(50));
        var ids = new ArrayList<UUID>();
        for (int kill = 0; kill < 3; kill++) {
            int before = ids.size();
            ids.addAll(scene.stage(3400, scene::draft));
            await().until(() -> rabbit.channel().messageCount(name) > before + 200);
            rabbit.broker.stop();
            ids.add(scene.stage(scene.draft(-1)));
            scene.awaitBreaker(relay);
            rabbit.broker.resume();
        }

        scene.awaitCount("completed", ids.size());
        assertThat(new HashSet<>(rabbit.ids()).containsAll(ids)).isTrue();
    }
}
