package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.test.DestinationContract.Arrival;
import dev.afterword.webhook.WebhookRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the relay makes of a receiver's answers. */
class WebhookRelayTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private WebhookTarget receiver;

    @BeforeEach
    void startReceiver() throws IOException {
        receiver = scene.db.closing(new WebhookTarget());
    }

    @Test
    void aDeadLetterKeepsTheStatusAndACleanSnippetAndTheRestAreDelivered() throws IOException {
        List<UUID> ids = scene.stage(20, scene::draft);
        UUID id = ids.get(7);
        var page = new ByteArrayOutputStream();
        // A NUL, a byte that UTF-8 never has, half of a surrogate pair, and emoji on both sides of the limit.
        page.write(HexFormat.of().parseHex("6100ff0aeda080"));
        page.write("😀".repeat(2000).getBytes(UTF_8));
        receiver.answer = exchange -> {
            boolean fails = exchange.getRequestHeaders().getFirst("webhook-id").equals(id.toString());
            exchange.sendResponseHeaders(fails ? 500 : 200, page.size());
            page.writeTo(exchange.getResponseBody());
            exchange.close();
        };
        scene.relay(receiver.destination(), Scene.quickRetry(3));

        scene.awaitCount("failed", 1);
        scene.awaitCount("completed", 19);
        assertThat(receiver.arrivals()).hasSize(19 + 3);
        assertThat(scene.field(id, "last_status_code")).isEqualTo(500);
        assertThat(scene.awaitError(id)).isEqualTo("HTTP 500: a\uFFFD\uFFFD \uFFFD" + "😀".repeat(495) + "…");
    }

    @Test
    void eachAttemptSignsAndSendsTheBytesThatWereStaged() {
        String json = "{ \"é\":1e3,  \"a\":1.10,\"a\":\"😀\"}";
        receiver.answer =
                exchange -> exchange.sendResponseHeaders(receiver.arrivals().size() == 1 ? 500 : 204, -1);
        var id = (UUID) scene.db
                .column("select afterword.stage(?, ?::json)", scene.queue.name(), json)
                .get(0);
        scene.relay(receiver.destination(), Scene.quickRetry(3));

        scene.awaitCount("completed", 1);
        assertThat(receiver.arrivals()).hasSize(2).containsOnly(new Arrival(id, json));
    }

    @Test
    void aSuccessWhoseBodyStallsIsDeliveredWithinAShortTimeout() {
        receiver.answer = exchange -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().flush();
        };
        scene.stage(scene.draft(1));
        scene.relay(receiver.destination().timeout(Duration.ofSeconds(1)), Scene.quickRetry(10));

        scene.awaitCount("completed", 1);
    }

    @Test
    void headersThatDripCostAnAttemptAtTheDeadlineAndTheirSocketIsClosed() throws IOException {
        var server = scene.db.closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        UUID id = scene.stage(scene.draft(1));
        scene.relay(receiver.at("http://127.0.0.1:" + server.getLocalPort()).timeout(Duration.ofSeconds(2)));

        try (Socket socket = server.accept()) {
            OutputStream reply = socket.getOutputStream();
            socket.getInputStream().readNBytes("POST".length());
            reply.write("HTTP/1.1 500 Hm\r\nSlow: ".getBytes(UTF_8));
            await().untilAsserted(() -> assertThatIOException().isThrownBy(() -> reply.write('x')));
        }

        assertThat(scene.awaitError(id)).contains("timeout of 2s");
    }

    @Test
    void goneStopsTheQueueUntilAnOperatorResumesIt() {
        receiver.answer =
                exchange -> exchange.sendResponseHeaders(receiver.arrivals().size() == 1 ? 410 : 204, -1);
        scene.stage(scene.draft(1));
        scene.relay(receiver.destination(), Scene.quickRetry(3));
        Admin admin = scene.outbox.admin();

        String by = await().until(
                        () -> admin.status()
                                .queue(scene.queue.name())
                                .orElseThrow()
                                .pausedBy(),
                        Objects::nonNull);
        assertThat(by).contains("HTTP 410");
        assertThat(receiver.arrivals()).hasSize(1);

        admin.resume(scene.queue.name());
        scene.awaitCount("completed", 1);
    }

    @Test
    void aRequestThatCannotBeBuiltFailsAlone() {
        List<UUID> ids = scene.stage(20, scene::draft);

        scene.relay(receiver.destination().builtBy(Integer.class, order -> {
            if (order.payload() == 7) {
                throw new RejectedException("no such order");
            }
            return WebhookRequest.json("[" + order.payload() + "]");
        }));

        scene.awaitCount("completed", 19);
        assertThat(scene.awaitError(ids.get(7))).isEqualTo("no such order");
        assertThat(receiver.arrivals()).contains(new Arrival(ids.get(8), "[8]"));
    }

    @Test
    void retryAfterReplacesTheBackoff() {
        receiver.answer = exchange -> {
            exchange.getResponseHeaders().set("Retry-After", "1");
            exchange.sendResponseHeaders(receiver.arrivals().size() == 1 ? 429 : 204, -1);
        };
        scene.stage(scene.draft(1));

        scene.relay(receiver.destination(), Scene.NO_SECOND_CHANCE);

        scene.awaitCount("completed", 1);
    }

    @Test
    void aSilentReceiverCostsAnAttemptAtTheDeadline() {
        receiver.answer = exchange -> {};
        UUID id = scene.stage(scene.draft(1));

        scene.relay(receiver.destination().timeout(Duration.ofSeconds(1)));

        assertThat(scene.awaitError(id)).contains("timeout of 1s");
    }
}
