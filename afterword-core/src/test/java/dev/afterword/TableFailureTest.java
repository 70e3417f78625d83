package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Handlers, payloads and processes that misbehave, on the user's table. */
class TableFailureTest {
    @RegisterExtension
    final TableFixture t = new TableFixture(new TestDatabase());

    /** A relay whose four handlers wait for input. The first ends when that does, and the others never. */
    static final class Stopping {
        public static void main(String[] arguments) {
            var source = new HikariDataSource();
            source.setJdbcUrl(arguments[0]);
            Handler<Integer> handler = message -> {
                if (message.payload() >= 5000) {
                    System.out.println("holding " + message.payload());
                    if (message.payload() == 5000) {
                        System.in.read();
                    } else {
                        Thread.sleep(Long.MAX_VALUE);
                    }
                }
            };
            Relay relay = TableFixture.on(source)
                    .relay()
                    .lease(Duration.ofHours(1))
                    .shutdownGrace(Duration.ofSeconds(5))
                    .route(Route.to(NUMBERS, handler).with(Fixture.retry(1).withConcurrency(4)))
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(relay::close));
        }
    }

    private Relay start(RouteOptions options, Handler<Integer> handler) {
        return t.start(t.outbox.relay(), Route.to(NUMBERS, handler), options);
    }

    private List<Object> errors() {
        return t.db.column("select error_message from outbox_jobs where status = 'failed' order by created_at");
    }

    @Test
    void stoppedRelayHandsBackWhatItHasNotStartedAndSavesWhatEndsInItsGrace() throws Exception {
        // The quick ones come first, so that the relay claims well ahead.
        t.insert(0, 5100);
        ChildProcess relay = t.db.closing(ChildProcess.java(Stopping.class, t.db.url()));
        relay.awaitOutput("holding 5003");
        t.awaitCount("completed", 5000);

        relay.signal("TERM");
        t.awaitCount("pending", 96);
        relay.process().getOutputStream().close();
        relay.process().waitFor();

        assertThat(t.count("status = 'completed'")).isEqualTo(5001);
        assertThat(t.count("status = 'pending' and attempts = 0")).isEqualTo(99);
        start(Fixture.retry(1), message -> {});
        t.awaitCount("completed", 5100);
    }

    @Test
    void errorFromAHandlerOrAListenerStopsNothing() {
        t.insert(0, 3);
        var listener = new RelayListener() {
            @Override
            public void attempted(Message<?> message, Outcome outcome, Duration took) {
                throw new IllegalStateException();
            }
        };
        Handler<Integer> handler = message -> {
            if (message.attempt() == 1) {
                throw new StackOverflowError();
            }
        };

        t.start(t.outbox.relay().listener(listener), Route.to(NUMBERS, handler), Fixture.retry(2));

        t.awaitCount("completed", 3);
    }

    @Test
    void attemptThatNeverCompletesEndsAtItsDeadlineThoughItsLeaseIsRenewed() {
        t.insert(0, 1);
        Destination silent = () -> batch -> {};

        t.start(
                t.outbox.relay().lease(Duration.ofSeconds(1)),
                Route.to(NUMBERS, silent),
                Fixture.retry(1).withTimeout(Duration.ofSeconds(2)));

        t.awaitCount("failed", 1);
        assertThat(errors()).containsExactly("No outcome within the timeout of 2s");
    }

    @Test
    void undecodableRowIsDeadAtOnceAndIsReplayedOnceItIsMended() {
        UUID bad = UUID.randomUUID();
        t.db.execute("insert into outbox_jobs (id, queue, payload) values (?, 'numbers', '\"seven\"')", bad);
        t.insert(0, 100);
        start(RouteOptions.DEFAULT, message -> {});

        t.awaitCount("completed", 100);
        t.awaitCount("failed", 1);
        assertThat(errors()).singleElement().asString().contains("cannot be decoded");

        t.db.execute("update outbox_jobs set payload = '7' where id = ?", bad);
        Fixture.replay(t.outbox, bad);
        t.awaitCount("completed", 101);
    }

    @Test
    void errorTextIsCleanedAndTheRestOfTheBatchIsRecorded() {
        t.insert(0, 50);
        String dirty = "\0" + Character.MIN_HIGH_SURROGATE + "\"\\" + "😀".repeat(2000);
        Destination receiver = () -> batch -> batch.forEach(delivery -> delivery.complete(
                delivery.message().payload().length == 1
                        ? new Outcome.Retry(dirty, 500, null, false)
                        : Outcome.delivered()));

        t.start(t.outbox.relay(), Route.to(NUMBERS, receiver), Fixture.retry(1));

        t.awaitCount("completed", 40);
        t.awaitCount("failed", 10);
        assertThat(errors()).containsOnly("[500] \ufffd\ufffd\"\\" + "😀".repeat(996) + "…");
    }

    @Test
    void failingHandlersShareAPoolOfTwoWithBusinessWritesAndLeaveItsConnectionsAsTheyWere() throws SQLException {
        HikariDataSource pool = t.db.pool(config -> config.setMaximumPoolSize(2));
        Outbox outbox = TableFixture.on(pool);
        String settings = "select name || setting from pg_settings order by name";
        List<Object> before = TestDatabase.execute(pool, settings);
        Handler<Integer> handler = message -> outbox.inTransaction(tx -> TestDatabase.execute(tx, "select 1 / 0"));
        Relay relay = t.start(
                outbox.relay(), Route.to(NUMBERS, handler), Fixture.retry(1).withConcurrency(16));

        for (int batch = 0; batch < 100; batch++) {
            outbox.inTransaction(tx -> outbox.stageAll(tx, Collections.nCopies(10, NUMBERS.message(1))));
        }

        t.awaitCount("failed", 1000);
        relay.close();
        try (Connection one = pool.getConnection();
                Connection two = pool.getConnection()) {
            assertThat(TestDatabase.execute(one, settings)).isEqualTo(before);
            assertThat(TestDatabase.execute(two, settings)).isEqualTo(before);
        }
    }
}
