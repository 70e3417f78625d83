package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.webhook.WebhookRequest;
import java.io.IOException;
import java.time.Duration;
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
    void aDeadLetterKeepsTheStatusAndACleanSnippet() {
        byte[] page = {'n', 'o', 0, (byte) 0xFF, '\n', 'i', 'n', 'k'};
        receiver.answer = exchange -> {
            exchange.sendResponseHeaders(500, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        };
        UUID id = scene.stage(scene.draft(1));

        scene.relay(receiver.destination(), Scene.quickRetry(3));

        scene.awaitCount("failed", 1);
        assertThat(receiver.arrivals()).hasSize(3);
        assertThat(scene.field(id, "last_status_code")).isEqualTo(500);
        assertThat(scene.awaitError(id)).isEqualTo("HTTP 500: no\uFFFD\uFFFD ink");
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
        assertThat(receiver.arrivals()).contains(new Target.Arrival(ids.get(8), "[8]"));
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
