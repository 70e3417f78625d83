package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Drives webhooks as the relay does, against a receiver. */
abstract class WithReceiver {
    static final String SECRET = WebhookSecret.generate();

    Receiver receiver;
    Webhook webhook;
    private final Map<Webhook, Sender> senders = new HashMap<>();

    static final class Sent implements Delivery {
        final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        volatile Runnable cancel;
        private final Message<byte[]> message;

        Sent(Message<byte[]> message) {
            this.message = message;
        }

        @Override
        public Message<byte[]> message() {
            return message;
        }

        @Override
        public void complete(Outcome value) {
            outcome.complete(value);
        }

        @Override
        public void onAbandoned(Runnable action) {
            cancel = action;
        }
    }

    @BeforeEach
    void startReceiver() throws IOException {
        receiver = new Receiver();
        webhook = Webhook.to(receiver.url() + "/hook");
    }

    @AfterEach
    void stopAll() throws IOException {
        senders.values().forEach(Sender::close);
        receiver.close();
    }

    static Message<byte[]> message(String payload, Map<String, String> headers) {
        Instant at = Instant.parse("2026-03-04T05:06:07Z");
        return new Message<>(
                UUID.randomUUID(),
                "orders",
                "order 7",
                0,
                payload.getBytes(UTF_8),
                Message.JSON,
                headers,
                at,
                1,
                false);
    }

    Sender open(Webhook to) {
        return senders.computeIfAbsent(to, Webhook::open);
    }

    Sent start(Webhook to, Message<byte[]> message) throws Exception {
        var sent = new Sent(message);
        open(to).send(List.of(sent));
        return sent;
    }

    Outcome send(Webhook to, Message<byte[]> message) throws Exception {
        return start(to, message).outcome.get(60, TimeUnit.SECONDS);
    }

    Outcome send(Webhook to) throws Exception {
        return send(to, message("{}", Map.of()));
    }

    Outcome.Retry failureOn(Receiver.Script script) throws Exception {
        receiver.answer(script);
        return (Outcome.Retry) send(webhook);
    }

    static String basic(String credentials) {
        return "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60)).until(condition);
    }
}
