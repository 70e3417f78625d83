package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Relay;
import dev.afterword.destination.Destination;
import dev.afterword.rabbitmq.RabbitMq;
import dev.afterword.testsupport.TcpProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The certificate is self-signed, and valid for 127.0.0.1 but not for localhost. */
class TlsTest {
    private static final String PASSWORD = "not-a-secret";
    private static SSLContext trusting;

    @RegisterExtension
    final Scene scene = new Scene();

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        var keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        String options = "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -keystore keys.p12 -storepass ";
        keytool.command().addAll(List.of((options + PASSWORD).split(" ")));
        assertThat(keytool.directory(folder.toFile()).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(folder.resolve("keys.p12").toFile(), PASSWORD.toCharArray());
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        trusting = SSLContext.getInstance("TLS");
        trusting.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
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
