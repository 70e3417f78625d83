package dev.afterword.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outcome;
import dev.afterword.testsupport.TestTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A probe must pass exactly where a delivery would. */
class ProbeTest extends WithReceiver {
    @TempDir
    static Path folder;

    private static SSLContext tls;

    @BeforeAll
    static void makeCertificate() throws Exception {
        tls = TestTls.selfSigned(folder);
    }

    @Test
    void itPassesForAServerThatTheSenderReaches() throws Exception {
        try (var server = serve(socket -> {})) {
            Webhook secure = webhookTo(server).tls(tls);

            open(secure).probe("orders");

            assertThat(receiver.requests).isEmpty();
            assertThat(send(secure)).isEqualTo(Outcome.delivered());
        }
    }

    @Test
    void itFailsForCiphersThatTheJvmTakesAndTheSenderDoesNot() throws Exception {
        try (var server = serve(socket -> {
            socket.setEnabledProtocols(new String[] {"TLSv1.2"});
            socket.setEnabledCipherSuites(new String[] {"TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA"});
        })) {
            try (var plain =
                    (SSLSocket) tls.getSocketFactory().createSocket(server.getInetAddress(), server.getLocalPort())) {
                plain.startHandshake();
            }
            Webhook secure = webhookTo(server).tls(tls);

            assertThat(send(secure)).isInstanceOf(Outcome.Unreachable.class);
            assertThatThrownBy(() -> open(secure).probe("orders")).hasMessageContaining("handshake_failure");
        }
    }

    @Test
    void itFailsForAServerThatWantsAClientCertificate() throws Exception {
        var keys = KeyStore.getInstance(folder.resolve(TestTls.KEY_STORE).toFile(), TestTls.PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        SSLContext anonymous = SSLContext.getInstance("TLS");
        anonymous.init(null, trust.getTrustManagers(), null);
        try (var server = serve(socket -> socket.setNeedClientAuth(true))) {
            open(webhookTo(server).tls(tls)).probe("orders");
            Webhook refused = webhookTo(server).tls(anonymous);

            await().untilAsserted(() ->
                    assertThatThrownBy(() -> open(refused).probe("orders")).hasMessageContaining("Cannot reach"));
        }
    }

    private static Webhook webhookTo(SSLServerSocket server) {
        return Webhook.to("https://127.0.0.1:" + server.getLocalPort() + "/hook");
    }

    private SSLServerSocket serve(Consumer<SSLServerSocket> setUp) throws IOException {
        var server = (SSLServerSocket)
                tls.getServerSocketFactory().createServerSocket(0, 10, InetAddress.getLoopbackAddress());
        setUp.accept(server);
        new Thread(new FutureTask<Void>(() -> {
                    while (true) {
                        Socket socket = server.accept();
                        new Thread(new FutureTask<>(() -> receiver.serve(socket))).start();
                    }
                }))
                .start();
        return server;
    }
}
