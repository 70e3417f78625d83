package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.destination.Destination;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One party's trouble or load does not hold up another's messages. */
class IsolationTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 6})
    void handlersThatUseUpThePoolDoNotCostTheRelayItsLeases(int poolSize) {
        var pool = f.db.pool(config -> config.setMaximumPoolSize(poolSize));
        var calls = new AtomicInteger();
        var release = new CountDownLatch(1);
        f.stage(12, NUMBERS::message);
        f.start(Outbox.on(pool).relay().lease(Duration.ofSeconds(2)).route(NUMBERS, message -> {
            calls.incrementAndGet();
            try (Connection held = pool.getConnection()) {
                release.await();
            }
        }));
        await().until(() -> calls.get() == 12);

        Collection<Integer> repeated = f.receive();
        await().during(Duration.ofSeconds(3)).until(repeated::isEmpty);
        release.countDown();

        f.awaitCount("completed", 12);
        assertThat(repeated).isEmpty();
    }

    @Test
    void poolOfOneIsLeftToTheHandlers() {
        var pool = f.db.pool(config -> config.setMaximumPoolSize(1));
        f.stage(5, NUMBERS::message);
        f.start(Outbox.on(pool)
                .relay()
                .route(NUMBERS, message -> pool.getConnection().close()));

        f.awaitCount("completed", 5);
    }

    @Test
    void keysThatGetOverloadAnswersDoNotHoldUpAHealthyKey() {
        f.stage(100, n -> NUMBERS.message(n).withKey("overloaded-" + n));
        f.stage(NUMBERS.message(-1).withKey("healthy"));
        Destination receiver = () -> batch -> batch.forEach(delivery -> delivery.complete(
                delivery.message().key().equals("healthy")
                        ? Outcome.delivered()
                        : new Outcome.Retry("busy", 503, null, true)));
        f.start(f.outbox.relay().route(Route.to(NUMBERS, receiver).with(RouteOptions.DEFAULT.withConcurrency(1))));

        f.awaitCount("completed", 1);
    }

    @Test
    void hotKeyLetsTheOtherKeysOfItsPartitionPass() {
        f.stage(20_100, n -> NUMBERS.message(n).withKey(n < 20_000 ? "hot" : "cold-" + n));
        var hot = new AtomicInteger();
        var cold = new AtomicInteger();
        f.start(RouteOptions.DEFAULT, message -> {
            if (message.key().equals("hot")) {
                hot.incrementAndGet();
                Thread.sleep(1);
            } else {
                cold.incrementAndGet();
            }
        });

        await().until(() -> cold.get() == 100);
        assertThat(hot.get()).isLessThan(10_000);
    }

    @Test
    void hungReceiversOfLargePayloadsLeaveMemoryForAHealthyQueue() {
        f.stage(
                120,
                n -> OutboxQueue.raw("partner." + n % 40)
                        .message(new byte[100_000])
                        .withContentType("image/png"));
        var hung = new AtomicInteger();
        Destination hanging = () -> batch -> hung.addAndGet(batch.size());
        f.start(f.outbox
                .relay()
                .memory(1 << 20)
                .route(OutboxQueue.raw("partner.*"), hanging)
                .route(NUMBERS, message -> {}));
        await().until(() -> hung.get() >= 9);

        f.stage(100, NUMBERS::message);

        f.awaitCount("completed", 100);
        assertThat(hung.get()).isLessThanOrEqualTo(11);
    }

    @Test
    void queuesThatWereForgottenWhileIdleAreServedAgain() {
        Relay relay = f.start(f.outbox.relay().route(OutboxQueue.raw("partner.*"), message -> {}));
        Fixture.range(0, 100).forEach(n -> relay.add(Route.to(OutboxQueue.raw("named." + n), message -> {})));
        IntFunction<Draft> draft = n -> OutboxQueue.of((n < 100 ? "named." : "partner.") + n, Integer.class)
                .message(n);
        f.stage(200, draft);
        await().during(Duration.ofMillis(2500)).until(() -> f.count("completed") == 200);

        f.stage(200, draft);

        f.awaitCount("completed", 400);
    }
}
