package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.QUICK_RETRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two budgets: a message's attempts, and the time that its destination may be unreachable. */
class FailureTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    private Relay sendingBy(RouteOptions options, Consumer<Delivery> send) {
        Destination destination = () -> batch -> batch.forEach(send);
        return f.start(f.outbox.relay().route(Route.to(NUMBERS, destination).with(options)));
    }

    @Test
    void lastAttemptLeavesADeadLetterWithItsError() {
        UUID id = f.stage(NUMBERS.message(1));
        sendingBy(
                QUICK_RETRY,
                d -> d.complete(new Outcome.Retry("try " + d.message().attempt(), 500, null, false)));

        f.awaitCount("failed", 1);
        assertThat(f.field(id, "concat_ws(' ', attempts, last_status_code, error_message)"))
                .isEqualTo("3 500 try 3");
    }

    @Test
    void retryAfterReplacesTheBackoffUpToTheMaximum() {
        f.stage(2, NUMBERS::message);
        var slow = new RetryPolicy(2, Duration.ofHours(1), Duration.ofHours(2));
        f.start(RouteOptions.DEFAULT.withRetry(slow), message -> {
            if (message.attempt() == 1) {
                throw new RetryAfterException(
                        message.payload() == 0 ? Duration.ofMillis(50) : Duration.ofDays(9), "busy");
            }
        });

        f.awaitCount("completed", 1);
        assertThat(f.db.count("select round(date_part('epoch', ready_at - now()) / 3600) from afterword.batch"))
                .isEqualTo(2);
    }

    @Test
    void undecodablePayloadIsDeadAtOnceAndStopsNothing() {
        UUID bad = f.stage(OutboxQueue.of("numbers", String.class).message("hunter2"));
        f.stage(100, NUMBERS::message);
        Relay relay = f.start(RouteOptions.DEFAULT, message -> {});

        f.awaitCount("completed", 100);
        f.awaitCount("failed", 1);
        assertThat(f.field(bad, "attempts")).isEqualTo(1);
        assertThat(f.field(bad, "error_message"))
                .asString()
                .contains("cannot be decoded")
                .doesNotContain("hunter2");

        relay.add(Route.to(OutboxQueue.of("numbers", Object.class), message -> {}));
        f.replay(bad);
        f.awaitCount("completed", 101);
    }

    @Test
    void errorTextIsCleanedAndTheRestOfTheBatchIsRecorded() {
        UUID id = f.stage(50, NUMBERS::message).get(0);
        f.start(RouteOptions.DEFAULT, message -> {
            if (message.payload() == 0) {
                throw new RejectedException("\0\ud800\u001b[2J\n" + "😀".repeat(2000));
            }
        });

        f.awaitCount("completed", 49);
        f.awaitCount("failed", 1);
        assertThat(f.field(id, "error_message")).isEqualTo("\ufffd\ufffd\ufffd[2J " + "😀".repeat(993) + "…");
    }

    @Test
    void attemptThatNeverCompletesEndsAtItsDeadline() {
        UUID id = f.stage(NUMBERS.message(1));
        var cancelled = new AtomicInteger();
        sendingBy(Fixture.retry(2).withTimeout(Duration.ofMillis(100)), d -> d.onAbandoned(cancelled::incrementAndGet));

        f.awaitCount("failed", 1);
        await().until(() -> cancelled.get() == 2);
        assertThat(f.field(id, "error_message")).isEqualTo("No outcome within the timeout of 100ms");
    }

    @Test
    void handlerIsInterruptedAtItsDeadlineAndTheNextIsNot() {
        f.stage(2, NUMBERS::message);
        var interrupted = new AtomicBoolean();
        f.start(Fixture.retry(1).withConcurrency(1).withTimeout(Duration.ofSeconds(1)), message -> {
            try {
                Thread.sleep(message.payload() == 0 ? 60_000 : 1);
            } catch (InterruptedException e) {
                interrupted.set(true);
                throw e;
            }
        });

        f.awaitCount("completed", 1);
        f.awaitCount("failed", 1);
        await().untilTrue(interrupted);
    }

    @Test
    void senderThatHangsAfterItsOutcomeDoesNotKeepTheOnlyWorker() {
        f.stage(3, NUMBERS::message);
        Sender hanging = new Sender() {
            @Override
            public void send(List<Delivery> batch) throws InterruptedException {
                batch.get(0).complete(Outcome.delivered());
                new CountDownLatch(1).await();
            }

            @Override
            public Capacity capacity() {
                return new Capacity(1, 1, 1, Duration.ofMillis(500));
            }
        };
        f.start(f.outbox.relay().route(NUMBERS, () -> hanging));
        f.awaitCount("completed", 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outageIsProbedOneAtATimeAndSpendsNothing(boolean keyed) {
        f.stage(2000, n -> keyed ? NUMBERS.message(n).withKey("k" + n % 50) : NUMBERS.message(n));
        var down = new AtomicBoolean(true);
        var refused = new AtomicInteger();
        var retry = new RetryPolicy(10_000, Duration.ofMillis(50), Duration.ofMillis(100));
        Relay relay = sendingBy(RouteOptions.DEFAULT.withRetry(retry).withConcurrency(4), d -> {
            refused.addAndGet(down.get() ? 1 : 0);
            d.complete(down.get() ? Outcome.unreachable("refused") : Outcome.delivered());
        });
        long start = System.nanoTime();
        await().until(() -> refused.get() >= 10);
        assertThat(refused.get())
                .isLessThanOrEqualTo(
                        10 + (int) Duration.ofNanos(System.nanoTime() - start).toMillis() / 100);
        assertThat(relay.health().openBreakers()).isEqualTo(Map.of("numbers", "refused"));

        down.set(false);

        f.awaitCount("completed", 2000);
        assertThat(f.db.count("select max(attempts) from afterword.messages")).isOne();
        assertThat(relay.health().openBreakers()).isEmpty();
    }

    @Test
    void outageLongerThanTheScheduleMakesDeadLettersWithoutAFlood() {
        UUID id = f.stage(3000, NUMBERS::message).get(2999);
        var calls = new AtomicInteger();
        sendingBy(Fixture.retry(10), d -> {
            calls.incrementAndGet();
            d.complete(Outcome.unreachable("refused"));
        });

        f.awaitCount("failed", 3000);
        assertThat(calls.get()).isLessThan(1000);
        assertThat(f.field(id, "error_message")).isEqualTo("Unreachable for the whole retry schedule: refused");
    }

    @Test
    void outageIsTimedAcrossRestartsAndForgottenOnceTheDestinationAnswers() {
        String outages = "select count(*) from afterword.queue where unreachable_since is not null";
        var options = RouteOptions.DEFAULT.withRetry(new RetryPolicy(2, Duration.ofSeconds(1), Duration.ofSeconds(1)));
        Destination down = () -> batch -> batch.forEach(d -> d.complete(Outcome.unreachable("refused")));
        Relay.Builder relay = f.outbox.relay().route(Route.to(NUMBERS, down).with(options));
        f.stage(NUMBERS.message(1));

        // No run sees more than one failure, so none could time the outage by itself.
        await().until(() -> relay.drain().dead() == 1);
        assertThat(f.db.count(outages)).isOne();

        f.stage(NUMBERS.message(2));
        f.outbox.relay().route(NUMBERS, message -> {}).drain();
        assertThat(f.db.count(outages)).isZero();
    }

    @Test
    void overloadedReceiverSlowsTheQueue() {
        f.stage(5000, NUMBERS::message);
        var calls = new AtomicInteger();
        sendingBy(RouteOptions.DEFAULT, d -> {
            calls.incrementAndGet();
            d.complete(new Outcome.Retry("busy", 429, null, true));
        });

        await().until(() -> calls.get() > 20);
        await().during(Duration.ofSeconds(1)).until(() -> calls.get() < 200);
    }

    @Test
    void goneReceiverPausesTheQueueForAllRelays() {
        f.stage(10, NUMBERS::message);
        var gone = new AtomicBoolean(true);
        var calls = new AtomicInteger();
        sendingBy(QUICK_RETRY.withConcurrency(1), d -> {
            calls.incrementAndGet();
            d.complete(gone.get() ? new Outcome.Gone("HTTP 410", 410) : Outcome.delivered());
        });
        await().until(() -> f.db.count("select count(*) from afterword.queue where paused_by like '%410'") == 1);
        assertThat(f.outbox.relay().route(NUMBERS, message -> {}).drain().delivered())
                .isZero();
        assertThat(calls).hasValue(1);

        gone.set(false);
        f.outbox.admin().resume("numbers");

        f.awaitCount("completed", 10);
    }

    @Test
    void listenerThatThrowsStopsNothing() {
        f.stage(3, NUMBERS::message);
        var told = new AtomicInteger();
        f.start(f.outbox.relay().route(NUMBERS, message -> {}).listener(new RelayListener() {
            @Override
            public AutoCloseable aroundHandler(Message<?> message) {
                throw new IllegalStateException();
            }

            @Override
            public void attempted(Message<?> message, Outcome outcome, Duration took) {
                told.incrementAndGet();
                throw new LinkageError();
            }
        }));

        f.awaitCount("completed", 3);
        await().until(() -> told.get() == 3);
    }
}
