package dev.afterword.chaos;

import static org.awaitility.Awaitility.await;

import dev.afterword.AfterwordException;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.webhook.Webhook;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** One relay process. Arguments: the store, the database's port and the consumer's port. */
public final class RelayMain {
    static final Duration LEASE = Duration.ofSeconds(2);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI consumer;

    private RelayMain(URI consumer) {
        this.consumer = consumer;
    }

    public static void main(String[] arguments) {
        Outbox outbox = StoreKind.valueOf(arguments[0]).outbox(Pools.at(Integer.parseInt(arguments[1]), 6));
        URI consumer = URI.create("http://127.0.0.1:" + arguments[2]);
        var options = RouteOptions.DEFAULT.withRetry(
                new RetryPolicy(Event.ATTEMPTS, Duration.ofMillis(20), Duration.ofSeconds(1)));
        Relay.Builder relay = outbox.relay()
                .lease(LEASE)
                .retention(Duration.ofSeconds(5))
                .route(Route.to(Event.SINGLY, Webhook.to(consumer)).with(options.withConcurrency(4)))
                .route(Route.inBatches(Event.IN_BATCHES, new RelayMain(consumer)::post)
                        .with(options.withConcurrency(200)));
        // The database may be in the middle of a fault.
        await().forever()
                .ignoreException(AfterwordException.class)
                .until(() -> relay.start().health().running());
    }

    private List<Outcome> post(List<Message<Event>> messages) throws InterruptedException {
        List<Arrival> batch = messages.stream()
                .map(message -> new Arrival(message.id(), message.payload()))
                .toList();
        var request = HttpRequest.newBuilder(consumer.resolve(Receiver.BATCHES))
                .POST(HttpRequest.BodyPublishers.ofByteArray(
                        JsonCodec.standard().encode(batch)));
        try {
            byte[] reply = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                    .body();
            return Stream.of((Boolean[]) JsonCodec.standard().decode(reply, Boolean[].class))
                    .map(taken -> taken ? Outcome.delivered() : Outcome.retry("Refused"))
                    .toList();
        } catch (IOException e) {
            return Collections.nCopies(messages.size(), Outcome.unreachable(e.toString()));
        }
    }
}
