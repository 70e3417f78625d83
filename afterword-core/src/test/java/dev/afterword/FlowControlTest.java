package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FlowControlTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @Test
    void sharedRateHoldsAcrossQueuesAndRelays() {
        var other = OutboxQueue.of("other", Integer.class);
        f.stage(120, n -> (n % 2 == 0 ? NUMBERS : other).message(n));
        var options = RouteOptions.DEFAULT.withRate(RateLimit.perSecond(50).sharedAs("printer"));
        var starts = new ConcurrentLinkedQueue<Long>();
        Handler<Integer> handler = message -> starts.add(System.nanoTime());
        long before = System.nanoTime();
        for (int i = 0; i < 3; i++) {
            f.start(f.outbox
                    .relay()
                    .route(Route.to(NUMBERS, handler).with(options))
                    .route(Route.to(other, handler).with(options)));
        }

        f.awaitCount("completed", 120);
        List<Long> sorted = starts.stream().sorted().toList();
        assertThat(sorted).hasSize(120);
        for (int n = 0; n < sorted.size(); n++) {
            assertThat(Duration.ofNanos(sorted.get(n) - before)).isGreaterThanOrEqualTo(Duration.ofMillis(20L * n));
        }
    }

    @Test
    void batchHandlerGivesAnOutcomeForEachMessage() {
        f.stage(OutboxQueue.of("numbers", String.class).message("undecodable"));
        f.stage(1000, n -> NUMBERS.message(n).withKey("k" + n % 500));
        var batches = new CopyOnWriteArrayList<List<Message<Integer>>>();
        f.start(f.outbox
                .relay()
                .route(Route.inBatches(NUMBERS, messages -> {
                            batches.add(messages);
                            return messages.stream()
                                    .map(m -> m.payload() == 999
                                            ? Outcome.rejected("no")
                                            : m.payload() % 10 == 0 && m.attempt() == 1
                                                    ? Outcome.retry("again")
                                                    : Outcome.delivered())
                                    .toList();
                        })
                        .with(Fixture.QUICK_RETRY.withBatchSize(50))));

        f.awaitCount("completed", 999);
        f.awaitCount("failed", 2);
        assertThat(batches.stream().mapToInt(List::size).max()).hasValue(50);
        assertThat(batches.stream().mapToInt(List::size).sum()).isEqualTo(1100);
        assertThat(batches)
                .allSatisfy(batch -> assertThat(batch).extracting(Message::key).doesNotHaveDuplicates());
    }

    @Test
    void batchHandlerThatMiscountsFailsTheBatch() {
        UUID id = f.stage(NUMBERS.message(1));
        f.start(f.outbox
                .relay()
                .route(Route.inBatches(NUMBERS, messages -> List.of()).with(Fixture.retry(1))));

        f.awaitCount("failed", 1);
        assertThat(f.field(id, "error_message")).asString().contains("0 outcomes for 1 messages");
    }

    @Test
    void relayThatTurnsSlowLeavesItsSurplusToOthers() {
        f.stage(20_000, NUMBERS::message);
        var taken = new AtomicInteger();
        f.start(RouteOptions.DEFAULT.withConcurrency(4), message -> {
            if (taken.incrementAndGet() > 5000) {
                new CountDownLatch(1).await();
            }
        });
        await().until(() -> taken.get() == 5004);

        var others = f.receive();

        await().until(() -> others.size() >= 20_000 - 5004 - 8);
    }
}
