package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Relay;
import dev.afterword.brokers.KafkaBroker;
import dev.afterword.destination.Destination;
import dev.afterword.kafka.Kafka;
import dev.afterword.rabbitmq.RabbitMq;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.testsupport.TestTls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The certificate is self-signed, and valid for 127.0.0.1 but not for localhost. */
class TlsTest {
    private static String keyStore;
    private static SSLContext trusting;

    @RegisterExtension
    final Scene scene = new Scene();

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        trusting = TestTls.selfSigned(folder);
        keyStore = folder.resolve(TestTls.KEY_STORE).toString();
    }

    @Test
    void aWebhookChecksTheCertificateAndTheName() throws Exception {
        var target = scene.db.closing(new WebhookTarget());
        int port = secured(target.port());

        assertOnlyTheLastGetsThrough(
                target,
                target.at("https://127.0.0.1:" + port),
                target.at("https://localhost:" + port).tls(trusting),
                target.at("https://127.0.0.1:" + port).tls(trusting));
    }

    @Test
    void rabbitMqChecksTheCertificateAndTheName() throws Exception {
        var target = scene.db.closing(new RabbitTarget(scene.queue.name()));
        int port = secured(target.broker.port());

        assertOnlyTheLastGetsThrough(
                target,
                RabbitMq.at("amqps://127.0.0.1:" + port),
                RabbitMq.at("amqps://localhost:" + port).tls(trusting),
                RabbitMq.at("amqps://127.0.0.1:" + port).tls(trusting));
    }

    @Test
    void kafkaTakesItsTlsSettingsAsProperties() throws Exception {
        var broker = scene.db.closing(KafkaBroker.start(Map.of(
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SSL",
                "ssl.keystore.location",
                keyStore,
                "ssl.keystore.password",
                TestTls.PASSWORD)));
        broker.createTopic(scene.queue.name(), 1, Map.of());
        Kafka untrusted = Kafka.at(broker.saslServers()).property("security.protocol", "SSL");
        Kafka right = untrusted
                .property("ssl.truststore.location", keyStore)
                .property("ssl.truststore.password", TestTls.PASSWORD);
        scene.stage(scene.draft(1));
        assertRefused(untrusted, "valid certification path");
        scene.probe(right);
        scene.relay(right);
        scene.awaitCount("completed", 1);
    }

    private int secured(int port) throws IOException {
        return scene.db
                .closing(new TcpProxy(port, 0, trusting.getServerSocketFactory()))
                .port();
    }

    private void assertOnlyTheLastGetsThrough(
            Target target, Destination untrusted, Destination misnamed, Destination right) throws Exception {
        UUID id = scene.stage(scene.draft(1));
        assertRefused(untrusted, "valid certification path");
        assertRefused(misnamed, "localhost found");
        assertThat(target.arrivals()).isEmpty();

        scene.probe(right);
        scene.relay(right);

        target.awaitAll(List.of(id));
    }

    private void assertRefused(Destination destination, String cause) {
        try (Relay relay = scene.relay(destination)) {
            assertThat(scene.awaitBreaker(relay)).contains(cause);
        }
        assertThatThrownBy(() -> scene.probe(destination)).hasMessageContaining(cause);
    }
}
