package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A migrated outbox in a database of its own, with one queue of numbers. */
final class Fixture implements AfterEachCallback {
    static final OutboxQueue<Integer> NUMBERS = OutboxQueue.of("numbers", Integer.class);
    static final RouteOptions QUICK_RETRY = retry(3);

    final TestDatabase db;
    final Outbox outbox;

    Fixture() {
        this(new TestDatabase());
    }

    Fixture(TestDatabase db) {
        this.db = db;
        outbox = Outbox.on(db.dataSource());
        outbox.migrate();
    }

    static RouteOptions retry(int attempts) {
        return RouteOptions.DEFAULT.withRetry(new RetryPolicy(attempts, Duration.ofMillis(10), Duration.ofMillis(50)));
    }

    static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    UUID stage(Draft draft) {
        return outbox.fromTransaction(tx -> outbox.stage(tx, draft));
    }

    List<UUID> stage(int count, IntFunction<Draft> draft) {
        return outbox.fromTransaction(tx ->
                outbox.stageAll(tx, IntStream.range(0, count).mapToObj(draft).toList()));
    }

    Relay start(Relay.Builder relay) {
        return db.closing(relay.shutdownGrace(Duration.ofMillis(200)).start());
    }

    Relay start(RouteOptions options, Handler<Integer> handler) {
        return start(outbox.relay().route(Route.to(NUMBERS, handler).with(options)));
    }

    /** Starts a relay, and returns the numbers that it has received so far. */
    Collection<Integer> receive() {
        var received = new ConcurrentLinkedQueue<Integer>();
        start(RouteOptions.DEFAULT, message -> received.add(message.payload()));
        return received;
    }

    void replay(UUID dead) {
        replay(outbox, dead);
    }

    static void replay(Outbox outbox, UUID dead) {
        assertThat(outbox.admin()
                        .replay(Selection.deadLetters().withId(dead), Replay.DEFAULT)
                        .messages())
                .isOne();
    }

    long count(String status) {
        return db.count("select count(*) from afterword.messages where status = ?", status);
    }

    void awaitCount(String status, long expected) {
        await().untilAsserted(() -> assertThat(count(status)).as(status).isEqualTo(expected));
    }

    Object field(UUID id, String column) {
        return db.column("select " + column + " from afterword.messages where id = ?", id)
                .get(0);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        db.afterEach(context);
    }
}
