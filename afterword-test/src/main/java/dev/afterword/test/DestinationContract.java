package dev.afterword.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * The tests that every destination passes. To test your own, extend this class and return its far side from
 * {@link #openTarget}. The tests call the sender as the relay does, and need no database.
 */
@SuppressWarnings("try") // closing a server may be interrupted
public abstract class DestinationContract {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final String queue = "contract-" + UUID.randomUUID();

    /** The server behind a destination, as a consumer of one queue sees it. */
    public interface Target extends AutoCloseable {
        /** A destination that sends to this server. Short timeouts make the test of an outage quick. */
        Destination destination();

        /** All that has arrived so far, in the order in which a consumer sees it. */
        List<Arrival> arrivals() throws Exception;

        /** Makes the server unreachable, and drops its connections. */
        void cut() throws Exception;

        /** Makes the server reachable again, at the same address. */
        void restore() throws Exception;
    }

    /** A message at the consumer: the id that it would give to the inbox, and the payload as UTF-8. */
    public record Arrival(UUID id, String payload) {}

    /** Prepares the server for the messages of a queue with this name, which no other test uses. */
    protected abstract Target openTarget(String queueName) throws Exception;

    @Test
    void eachMessageArrivesOnceWithItsIdAndBytes() throws Exception {
        List<Message<byte[]>> messages = IntStream.range(0, 120)
                .mapToObj(n -> message(
                        null, "{\"n\": " + n + ", \"text\": \"é😀" + "x".repeat(n % 20 == 7 ? 200_000 : n) + "\"}"))
                .toList();
        try (Target target = openTarget(queue);
                Sender sender = target.destination().open()) {
            sender.probe(queue);

            send(sender, messages).forEach(outcome -> assertEquals(Outcome.delivered(), outcome));

            List<Arrival> arrivals = awaitArrivals(target, messages);
            assertEquals(messages.size(), arrivals.size(), "The number of arrivals, to which a probe must add nothing");
        }
    }

    @Test
    void aKeysMessagesArriveInTheOrderInWhichTheyWereDelivered() throws Exception {
        List<Message<byte[]>> messages = IntStream.range(0, 20)
                .mapToObj(n -> message("Zoë 1", Integer.toString(n)))
                .toList();
        try (Target target = openTarget(queue);
                Sender sender = target.destination().open()) {
            for (Message<byte[]> message : messages) {
                assertEquals(List.of(Outcome.delivered()), send(sender, List.of(message)));
            }

            assertEquals(arrivalsOf(messages), awaitArrivals(target, messages));
        }
    }

    @Test
    void anOutageIsReportedAsOneAndTheSenderRecovers() throws Exception {
        List<Message<byte[]>> messages = List.of(message(null, "1"), message("a", "2"), message("b", "3"));
        try (Target target = openTarget(queue);
                Sender sender = target.destination().open()) {
            assertEquals(List.of(Outcome.delivered()), send(sender, List.of(message(null, "0"))));

            target.cut();
            try {
                send(sender, messages).forEach(outcome -> assertInstanceOf(Outcome.Unreachable.class, outcome));
                assertThrows(Exception.class, () -> sender.probe(queue), "A probe must fail during an outage");
                // A relay must be able to start meanwhile.
                target.destination().open().close();
            } finally {
                target.restore();
            }

            waitFor(
                    "the sender to recover",
                    () -> send(sender, messages).stream().allMatch(Outcome.delivered()::equals));
            awaitArrivals(target, messages);
        }
    }

    private Message<byte[]> message(@Nullable String key, String json) {
        return new Message<>(
                UUID.randomUUID(),
                queue,
                key,
                0,
                json.getBytes(UTF_8),
                Message.JSON,
                Map.of("type", "test"),
                Instant.now(),
                1,
                false);
    }

    /** Sends in batches of the size that the sender asks for, and waits for each within the sender's own timeout. */
    private static List<Outcome> send(Sender sender, List<Message<byte[]>> messages) throws Exception {
        Capacity capacity = sender.capacity();
        var outcomes = new ArrayList<Outcome>();
        for (int from = 0; from < messages.size(); from += capacity.batchSize()) {
            List<Attempt> batch = messages.stream()
                    .skip(from)
                    .limit(capacity.batchSize())
                    .map(message -> new Attempt(message, new CompletableFuture<>()))
                    .toList();
            sender.send(List.copyOf(batch));
            for (Attempt attempt : batch) {
                outcomes.add(attempt.outcome().get(capacity.timeout().toMillis(), TimeUnit.MILLISECONDS));
            }
        }
        return outcomes;
    }

    private static List<Arrival> awaitArrivals(Target target, List<Message<byte[]>> messages) throws Exception {
        waitFor(
                "every message to arrive with its id and bytes",
                () -> target.arrivals().containsAll(arrivalsOf(messages)));
        return target.arrivals();
    }

    private static List<Arrival> arrivalsOf(List<Message<byte[]>> messages) {
        return messages.stream()
                .map(message -> new Arrival(message.id(), new String(message.payload(), UTF_8)))
                .toList();
    }

    private static void waitFor(String what, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (!condition.call()) {
            assertTrue(Instant.now().isBefore(deadline), "Waited in vain for " + what);
            Thread.sleep(50);
        }
    }

    private record Attempt(Message<byte[]> message, CompletableFuture<Outcome> outcome) implements Delivery {
        @Override
        public void complete(Outcome value) {
            outcome.complete(value);
        }

        @Override
        public void onAbandoned(Runnable cancel) {
            // These tests give up no attempt.
        }
    }
}
