package dev.afterword.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Makes messages, and sends them in one batch as the relay would. */
final class Sends {
    static final AwsCredentialsProvider DUMMY =
            StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy"));

    private Sends() {}

    static Message<byte[]> message(String payload) {
        return message(null, payload.getBytes(UTF_8), Map.of());
    }

    static Message<byte[]> message(String key, byte[] payload, Map<String, String> headers) {
        return new Message<>(UUID.randomUUID(), "q", key, 0, payload, Message.JSON, headers, Instant.now(), 1, false);
    }

    static List<Outcome> send(Destination destination, List<Message<byte[]>> messages) throws Exception {
        List<Attempt> batch = messages.stream()
                .map(message -> new Attempt(message, new CompletableFuture<>()))
                .toList();
        try (Sender sender = destination.open()) {
            sender.send(List.copyOf(batch));
        }
        return batch.stream().map(attempt -> attempt.outcome().getNow(null)).toList();
    }

    private record Attempt(Message<byte[]> message, CompletableFuture<Outcome> outcome) implements Delivery {
        @Override
        public void complete(Outcome value) {
            outcome.complete(value);
        }

        @Override
        public void onAbandoned(Runnable cancel) {}
    }
}
