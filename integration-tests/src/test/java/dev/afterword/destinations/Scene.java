package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Subscription;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An outbox in a database of its own, with one queue whose name no other test uses. */
final class Scene implements AfterEachCallback {
    /** A message that spends an attempt does not come again within the test. */
    static final RouteOptions NO_SECOND_CHANCE =
            RouteOptions.DEFAULT.withRetry(new RetryPolicy(2, Duration.ofHours(1), Duration.ofHours(1)));

    final TestDatabase db = new TestDatabase();
    final OutboxQueue<byte[]> queue = OutboxQueue.raw("orders." + db.name());
    Outbox outbox = Outbox.on(db.dataSource());
    private String messages = "afterword.messages";

    Scene() {
        outbox.migrate();
    }

    /** Changes to a table of the user's own, with nothing of Afterword's beside it. */
    void useOwnTable() {
        db.execute("drop schema afterword cascade; " + OutboxJobs.CREATE);
        outbox = Outbox.builder(db.dataSource()).table(OutboxJobs.NAME).build();
        messages = OutboxJobs.NAME;
    }

    static RouteOptions quickRetry(int attempts) {
        return RouteOptions.DEFAULT.withRetry(new RetryPolicy(attempts, Duration.ofMillis(50), Duration.ofMillis(200)));
    }

    Draft draft(Object json) {
        return queue.message(json.toString().getBytes(UTF_8));
    }

    Draft draftOfSize(int bytes) {
        return draft('"' + "x".repeat(bytes - 2) + '"');
    }

    UUID stage(Draft draft) {
        return stage(1, number -> draft).get(0);
    }

    List<UUID> stage(int count, IntFunction<Draft> drafts) {
        return outbox.fromTransaction(tx ->
                outbox.stageAll(tx, IntStream.range(0, count).mapToObj(drafts).toList()));
    }

    /** Subscribes the queue to the topic, and publishes one message to it for the tenant acme. */
    void publish(String topic) {
        outbox.subscribe(Subscription.of(queue.name(), topic));
        db.execute("select afterword.publish(?, '1', tenant => 'acme')", topic);
    }

    Relay relay(Destination destination, RouteOptions options) {
        return db.closing(outbox.relay()
                .route(Route.to(queue, destination).with(options))
                .shutdownGrace(Duration.ofMillis(200))
                .start());
    }

    Relay relay(Destination destination) {
        return relay(destination, NO_SECOND_CHANCE);
    }

    void probe(Destination destination) throws Exception {
        try (Sender sender = destination.open()) {
            sender.probe(queue.name());
        }
    }

    /** Waits until the queue's breaker is open, and returns why. */
    String awaitBreaker(Relay relay) {
        return await().until(() -> relay.health().openBreakers().get(queue.name()), Objects::nonNull);
    }

    long count(String status) {
        return db.count("select count(*) from " + messages + " where status::text = ?", status);
    }

    void awaitCount(String status, long expected) {
        await().pollInterval(Duration.ofMillis(100))
                .untilAsserted(() -> assertThat(count(status)).as(status).isEqualTo(expected));
    }

    Object field(UUID id, String column) {
        return db.column("select " + column + " from " + messages + " where id = ?", id)
                .get(0);
    }

    String awaitError(UUID id) {
        return (String) await().until(() -> field(id, "error_message"), Objects::nonNull);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        db.close();
    }
}
