package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.ChildProcess;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Relays freeze and die, in processes of their own. */
class LeaseTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void relayThatWakesAfterItsLeaseChangesNothing(boolean otherHasFinished) throws Exception {
        UUID id = f.stage(NUMBERS.message(RelayProcess.AWAIT_INPUT_THEN_FAIL));
        ChildProcess frozen = RelayProcess.start(f.db);
        frozen.awaitOutput("got");
        frozen.signal("STOP");
        var release = new CountDownLatch(otherHasFinished ? 0 : 1);
        var attempts = new CopyOnWriteArrayList<Integer>();
        f.start(RouteOptions.DEFAULT, message -> {
            attempts.add(message.attempt());
            release.await();
        });
        await().until(() -> !attempts.isEmpty());
        String status = otherHasFinished ? "completed" : "processing";
        f.awaitCount(status, 1);

        frozen.process().getOutputStream().close();
        frozen.signal("CONT");
        frozen.signal("TERM");
        frozen.process().waitFor();

        assertThat(f.field(id, "status")).isEqualTo(status);
        assertThat(f.field(id, "error_message")).isNull();
        assertThat(attempts).containsExactly(1);
    }

    @Test
    void expiredLeaseIsLeftToARelayThatServesItsQueue() throws Exception {
        UUID id = f.stage(NUMBERS.message(RelayProcess.AWAIT_INPUT_THEN_FAIL));
        ChildProcess dying = RelayProcess.start(f.db);
        dying.awaitOutput("got");
        dying.kill();
        f.awaitCount("pending", 1);

        f.outbox.relay().route(OutboxQueue.raw("other"), message -> {}).drain();
        assertThat(f.field(id, "status || attempts")).isEqualTo("pending0");

        f.start(Fixture.retry(1), message -> {});
        f.awaitCount("completed", 1);
    }

    @Test
    void messageThatKillsItsRelayEndsAloneAsADeadLetter() throws Exception {
        f.db.execute(RelayProcess.TABLE);
        UUID poison = f.stage(300, n -> NUMBERS.message(n == 150 ? RelayProcess.HALT : n))
                .get(150);

        var relay = new AtomicReference<>(RelayProcess.start(f.db));
        await().atMost(Duration.ofMinutes(3)).until(() -> {
            if (!relay.get().process().isAlive()) {
                relay.set(RelayProcess.start(f.db));
            }
            return f.count("completed") + f.count("failed") == 300;
        });

        assertThat(f.count("completed")).isEqualTo(299);
        assertThat(f.field(poison, "error_message")).asString().contains("died or froze");
    }
}
