package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WhyNotDeliveredTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);

    private void awaitWhy(UUID id, String... parts) {
        await().untilAsserted(() -> assertThat(a.why(id)).contains(parts));
    }

    @Test
    void noLiveRelayServesTheQueue() {
        assertThat(a.why(f.stage(NUMBERS.message(1)))).isEqualTo("No live relay serves the queue numbers.");
        assertThat(a.admin().show(UUID.randomUUID())).isEmpty();
    }

    @Test
    void notDueYet() {
        UUID id = f.stage(NUMBERS.message(1).withDeliverAt(Instant.parse("2099-01-01T00:00:00Z")));
        assertThat(a.why(id)).startsWith("It is not due until 2099-01-01T00:00:00Z; no live relay");
        f.receive();
        awaitWhy(id, "It is not due until 2099-01-01T00:00:00Z.");
    }

    @Test
    void retryingAfterAnError() {
        UUID id = f.stage(NUMBERS.message(1).withHeader("tenant", "t1"));
        a.answering(new Outcome.Retry("HTTP 500: out of paper", 500, Duration.ofHours(1), false), RouteOptions.DEFAULT);

        awaitWhy(id, "It is retried at 2", "(HTTP 500: out of paper).");
        StoredMessage.Details details = a.admin().show(id).orElseThrow();
        assertThat(details.failures())
                .singleElement()
                .extracting("attempt", "statusCode")
                .containsExactly(1, 500);
        assertThat(details.content().payload()).asString().isEqualTo("1");
        assertThat(details.content().headers()).containsEntry("tenant", "t1");
    }

    @Test
    void behindAnEarlierMessageOfItsKey() {
        a.keyed("a", 0);
        a.drain();
        UUID first = a.keyed("a", 1);
        UUID second = a.keyed("a", 2);
        assertThat(a.why(second)).startsWith("It is behind message " + first + " of its key, which must");
        f.db.execute("select afterword.seal(100)");
        assertThat(a.admin().show(second).orElseThrow().behind()).isEqualTo(first);
        assertThat(a.admin().show(first).orElseThrow().behind()).isNull();

        a.kill(RouteOptions.DEFAULT, number -> true);

        assertThat(a.why(second)).contains(first + " of its key, a dead letter that blocks");
        assertThat(a.why(first)).contains("dead letter", "after 1 attempt (odd: 1)", "blocks its key");
    }

    @Test
    void pausedByAnOperator() {
        a.admin().as("ada").pause("numbers");
        awaitWhy(f.stage(NUMBERS.message(1)), "The queue numbers was paused at 2", "by ada");
    }

    @Test
    void pausedByTheReceiver() {
        UUID id = f.stage(NUMBERS.message(1));
        a.answering(new Outcome.Gone("HTTP 410", 410), Fixture.QUICK_RETRY);
        await().untilAsserted(
                        () -> assertThat(a.why(id)).containsPattern("was paused at .* by its receiver: HTTP 410"));
        assertThat(a.admin().actions(9))
                .singleElement()
                .matches(action ->
                        action.action().equals("pause") && action.operator().contains("410"));
    }

    @Test
    void breakerOpen() {
        UUID id = f.stage(NUMBERS.message(1));
        a.answering(Outcome.unreachable("connection refused"), RouteOptions.DEFAULT);
        awaitWhy(id, "breaker of numbers is open", "connection refused");
        assertThat(a.numbers().breaker()).contains("connection refused");
    }

    @Test
    void rateLimited() {
        List<UUID> ids = f.stage(5, NUMBERS::message);
        a.answering(Outcome.delivered(), RouteOptions.DEFAULT.withRate(RateLimit.of(1, Duration.ofHours(1))));
        awaitWhy(ids.get(4), "rate-limited to 1 in 1h");
    }

    @Test
    void inFlightAndWaitingItsTurn() {
        List<UUID> ids = f.stage(3000, NUMBERS::message);
        f.start(RouteOptions.DEFAULT.withConcurrency(1), message -> new CountDownLatch(1).await());
        awaitWhy(ids.get(0), "A relay is sending it now", "takes over at");
        awaitWhy(ids.get(2999), "It is due, and waits its turn");
    }

    @Test
    void deliveredOrDiscarded() {
        assertThat(a.why(a.sent(3).get(1))).startsWith("It was delivered at 2");
        UUID id = a.dead(1).get(0);
        assertThat(a.why(id)).doesNotContain("blocks");
        a.admin().discard(DEAD);
        assertThat(a.why(id)).startsWith("It was discarded at 2");
    }
}
