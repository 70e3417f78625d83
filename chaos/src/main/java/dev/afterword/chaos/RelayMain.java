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
import dev.afterword.Schedule;
import dev.afterword.webhook.Webhook;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** One relay process. Arguments: the store, the database's port and the consumer's port. A byte on stdin exhausts its pool. */
public final class RelayMain {
    static final Duration LEASE = Duration.ofSeconds(2);
    static final Duration EXHAUSTED = LEASE.plusSeconds(1);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI consumer;

    private RelayMain(URI consumer) {
        this.consumer = consumer;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        StoreKind store = StoreKind.valueOf(arguments[0]);
        DataSource pool = Pools.at(Integer.parseInt(arguments[1]), 6);
        Outbox outbox = store.outbox(pool);
        URI consumer = URI.create("http://127.0.0.1:" + arguments[2]);
        var options = RouteOptions.DEFAULT.withRetry(
                new RetryPolicy(Event.ATTEMPTS, Duration.ofMillis(20), Duration.ofSeconds(1)));
        Relay.Builder relay = outbox.relay()
                .lease(LEASE)
                .retention(Duration.ofSeconds(5))
                .route(Route.to(Event.SINGLY, Webhook.to(consumer)).with(options.withConcurrency(4)));
        var poster = new RelayMain(consumer);
        var inBatches = store == StoreKind.LOG
                ? List.of(Event.IN_BATCHES, Event.REMINDERS, Event.TICKS, Subscribers.ALL)
                : List.of(Event.IN_BATCHES);
        inBatches.forEach(
                queue -> relay.route(Route.inBatches(queue, poster::post).with(options.withConcurrency(200))));
        if (store == StoreKind.LOG) {
            relay.schedule(Schedule.of(
                    "each-second", "* * * * * *", ZoneOffset.UTC, Event.TICKS.message(new Event(0, null, 0))));
        }
        // The database may be in the middle of a fault.
        await().forever()
                .ignoreException(AfterwordException.class)
                .until(() -> relay.start().health().running());
        while (System.in.read() >= 0) {
            exhaust(pool);
        }
    }

    /** Takes every connection that the pool will give, as a busy application does, for longer than a lease. */
    private static void exhaust(DataSource pool) throws InterruptedException {
        var taken = new ArrayList<Connection>();
        for (long end = System.nanoTime() + EXHAUSTED.toNanos(); System.nanoTime() < end; ) {
            try {
                taken.add(pool.getConnection());
            } catch (SQLException noneLeft) {
                Thread.sleep(10);
            }
        }
        for (Connection connection : taken) {
            Retries.untilDone(connection::close);
        }
    }

    private static Event eventOf(Message<Event> message) {
        String tick = message.headers().get(Schedule.TICK_HEADER);
        return tick == null ? message.payload() : new Event(Instant.parse(tick).getEpochSecond(), null, 0);
    }

    private List<Outcome> post(List<Message<Event>> messages) throws InterruptedException {
        List<Arrival> batch = messages.stream()
                .map(message -> new Arrival(message.id(), message.queue(), eventOf(message)))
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
