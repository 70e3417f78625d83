package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.Relay;
import dev.afterword.brokers.KafkaBroker;
import dev.afterword.kafka.Kafka;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private KafkaTarget topic(Map<String, String> settings) throws Exception {
        return scene.db.closing(new KafkaTarget(scene.queue.name(), settings));
    }

    @Test
    void theKeyIdAndHeadersTravelWithTheRecord() throws Exception {
        var topic = scene.db.closing(new KafkaTarget("events", Map.of()));
        UUID id = scene.stage(scene.draft("<paid/>")
                .withContentType("text/xml")
                .withKey("Zoë 1")
                .withHeader("id", "forged")
                .withHeader("type", "order.paid")
                .withHeader("ce-subject", "5% €"));

        scene.relay(topic.destination().topic("events").cloudEvents("/shop"));

        scene.awaitCount("completed", 1);
        var record = topic.records().get(0);
        var headers = KafkaTarget.headers(record);
        assertThat(record.key()).isEqualTo("Zoë 1");
        assertThat(Instant.parse(headers.remove("ce_time")))
                .isEqualTo(((Timestamp) scene.field(id, "created_at")).toInstant());
        assertThat(headers)
                .isEqualTo(Map.of(
                        "id", id.toString(),
                        "content-type", "text/xml",
                        "type", "order.paid",
                        "ce_specversion", "1.0",
                        "ce_id", id.toString(),
                        "ce_source", "/shop",
                        "ce_type", "order.paid",
                        "ce_subject", "5% €",
                        "ce_partitionkey", "Zoë 1"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"the client's limit,5000000,2000000", "the topic's limit,50000,100000", "below one batch,2000,3000"})
    void aRecordThatIsTooLargeIsADeadLetterAndHoldsUpOnlyItsKey(String limit, String topicBytes, int bytes)
            throws Exception {
        var topic = topic(Map.of("max.message.bytes", topicBytes));
        UUID large = scene.stage(scene.draftOfSize(bytes).withKey("a"));
        scene.stage(2, n -> scene.draft(n).withKey("a"));
        List<UUID> others = scene.stage(100, n -> scene.draft(n).withKey("other-" + n));

        scene.relay(topic.destination());

        scene.awaitCount("failed", 1);
        scene.awaitCount("completed", others.size());
        assertThat(scene.awaitError(large)).contains("RecordTooLarge");
        assertThat(topic.ids()).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void aRecordThatTheTopicRefusesTakesNoOtherWithIt() throws Exception {
        var topic = topic(Map.of("cleanup.policy", "compact"));
        List<UUID> ids =
                scene.stage(100, n -> n == 50 ? scene.draft(n) : scene.draft(n).withKey("key-" + n));

        scene.relay(topic.destination(), Scene.quickRetry(100));

        scene.awaitCount("completed", 99);
        scene.awaitCount("failed", 1);
        assertThat(scene.awaitError(ids.get(50))).contains("without key");
    }

    @Test
    void aPayloadThatStandsForNullIsATombstone() throws Exception {
        var topic = topic(Map.of());
        Draft empty =
                scene.draft("").withContentType("application/octet-stream").withKey("a");
        scene.stage(2, n -> n == 0 ? empty : empty.withHeader("afterword-tombstone", "true"));

        scene.relay(topic.destination());

        scene.awaitCount("completed", 2);
        assertThat(topic.records()).extracting(record -> record.value()).containsExactly("", null);
    }

    @Test
    void aPublishedMessageCarriesItsTopicAndTenant() throws Exception {
        var topic = topic(Map.of());
        scene.publish("order.paid");

        scene.relay(topic.destination());

        scene.awaitCount("completed", 1);
        assertThat(KafkaTarget.headers(topic.records().get(0)))
                .containsEntry("afterword-topic", "order.paid")
                .containsEntry("afterword-tenant", "acme");
    }

    @Test
    void messagesWaitForAMissingTopic() throws Exception {
        Kafka kafka = Kafka.at(Brokers.kafka().servers()).property("max.block.ms", "1000");
        scene.stage(200, scene::draft);
        Relay relay = scene.relay(kafka);
        assertThat(scene.awaitBreaker(relay)).contains("topic " + scene.queue.name());
        assertThatThrownBy(() -> scene.probe(kafka)).hasMessageContaining("topic " + scene.queue.name());

        topic(Map.of());

        scene.awaitCount("completed", 200);
    }

    @Test
    void saslPropertiesPassThroughAndAWrongPasswordSpendsNoAttempt() throws Exception {
        var topic = topic(Map.of());
        scene.stage(scene.draft(1));
        try (Relay relay = scene.relay(signedIn(topic, "hidden"))) {
            await().until(() -> scene.awaitBreaker(relay).contains("Authentication failed"));
            assertThat(scene.awaitBreaker(relay)).doesNotContain("hidden");
        }

        scene.probe(signedIn(topic, KafkaBroker.PASSWORD));
        scene.relay(signedIn(topic, KafkaBroker.PASSWORD));

        scene.awaitCount("completed", 1);
    }

    private static Kafka signedIn(KafkaTarget topic, String password) {
        return Kafka.at(topic.broker.saslServers())
                .property("security.protocol", "SASL_PLAINTEXT")
                .property("sasl.mechanism", "PLAIN")
                .property(
                        "sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"relay\" password=\""
                                + password + "\";");
    }
}
