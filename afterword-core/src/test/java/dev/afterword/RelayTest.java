package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.QUICK_RETRY;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RelayTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @Test
    void deliversEachMessageOnceAcrossSeveralRelays() {
        f.stage(20_000, NUMBERS::message);
        var relays = List.of(f.receive(), f.receive(), f.receive());

        f.awaitCount("completed", 20_000);
        assertThat(relays.stream().flatMap(Collection::stream).sorted()).isEqualTo(range(0, 20_000));
    }

    @Test
    void handlerSeesIdAttemptAndHeaders() {
        UUID id = f.stage(NUMBERS.message(7).withHeader("tenant", "café"));
        var seen = new CopyOnWriteArrayList<Message<Integer>>();
        f.start(QUICK_RETRY, message -> {
            seen.add(message);
            if (message.attempt() == 1) {
                throw new StackOverflowError("deep");
            }
        });

        f.awaitCount("completed", 1);
        assertThat(seen).extracting(Message::attempt).containsExactly(1, 2);
        assertThat(seen).allSatisfy(message -> {
            assertThat(message.id()).isEqualTo(id);
            assertThat(message.payload()).isEqualTo(7);
            assertThat(message.headers()).isEqualTo(Map.of("tenant", "café"));
        });
        assertThat(f.field(id, "attempts")).isEqualTo(2);
    }

    @Test
    void higherPriorityGoesFirst() {
        f.stage(200, n -> NUMBERS.message(n).withPriority(n % 5 - 2));
        var priorities = new CopyOnWriteArrayList<Integer>();
        f.start(RouteOptions.DEFAULT.withConcurrency(1), message -> priorities.add(message.priority()));

        f.awaitCount("completed", 200);
        assertThat(priorities).isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void delayedMessageWaitsWhileOthersPass() {
        UUID later = f.stage(NUMBERS.message(1).withDelay(Duration.ofSeconds(1)).withPriority(9));
        UUID muchLater = f.stage(NUMBERS.message(2).withDeliverAt(Instant.now().plusSeconds(3600)));
        f.stage(NUMBERS.message(3));
        var early = new CopyOnWriteArrayList<Object>();
        f.start(
                RouteOptions.DEFAULT,
                message -> early.add(f.field(message.id(), "coalesce(deliver_at > now(), false)")));

        f.awaitCount("completed", 2);
        assertThat(early).containsExactly(false, false);
        assertThat(f.field(later, "status")).isEqualTo("completed");
        assertThat(f.field(muchLater, "status")).isEqualTo("pending");
    }

    @Test
    void leavesQueuesThatItDoesNotServe() {
        UUID foreign = f.stage(OutboxQueue.of("other", Integer.class).message(1));
        f.stage(NUMBERS.message(2));
        var received = f.receive();

        f.awaitCount("completed", 1);
        assertThat(received).containsExactly(2);
        assertThat(f.field(foreign, "status || attempts")).isEqualTo("pending0");
    }

    @Test
    void routesComeAndGoWhileItRuns() {
        var seen = new CopyOnWriteArrayList<String>();
        Relay relay = f.start(f.outbox.relay());
        relay.add(Route.to(OutboxQueue.raw("partner.*"), message -> seen.add("pattern " + message.queue())));
        relay.add(Route.to(OutboxQueue.raw("partner.b"), message -> seen.add("own " + message.queue())));
        f.stage(
                2,
                n -> OutboxQueue.of(n == 0 ? "partner.a" : "partner.b", Integer.class)
                        .message(n));
        f.awaitCount("completed", 2);
        assertThat(seen).containsExactlyInAnyOrder("pattern partner.a", "own partner.b");

        assertThat(relay.remove("partner.*")).isTrue();
        assertThat(relay.remove("partner.*")).isFalse();
        f.stage(
                2,
                n -> OutboxQueue.of(n == 0 ? "partner.a" : "partner.b", Integer.class)
                        .message(n));
        f.awaitCount("completed", 3);
        assertThat(f.db.column("select queue from afterword.messages where status = 'pending'"))
                .containsExactly("partner.a");
    }

    @Test
    void routeSubscribesItsQueueForGood() {
        Route route = Route.to(NUMBERS, message -> {}).subscribedTo("order.*").with(QUICK_RETRY);
        f.start(f.outbox.relay().route(route)).close();
        f.db.execute("select afterword.publish('order.paid', '1'), afterword.publish('user.left', '2')");

        assertThat(f.outbox.relay().route(route).drain().delivered()).isOne();
        assertThatThrownBy(() ->
                        Route.to(OutboxQueue.raw("partner.*"), message -> {}).subscribedTo("order.*"))
                .hasMessageContaining("is a pattern");
    }

    @Test
    void stuckQueueKeepsToItsConcurrencyAndStarvesNoOther() {
        var stuck = OutboxQueue.raw("stuck");
        f.stage(60, n -> stuck.message(new byte[1 << 20]).withContentType("image/png"));
        var entered = new AtomicInteger();
        Relay relay = f.start(f.outbox
                .relay()
                .route(Route.to(stuck, message -> {
                            entered.incrementAndGet();
                            new CountDownLatch(1).await();
                        })
                        .with(RouteOptions.DEFAULT.withConcurrency(4))));
        await().until(() -> entered.get() == 4);

        relay.add(Route.to(NUMBERS, message -> {}));
        f.stage(1000, NUMBERS::message);

        f.awaitCount("completed", 1000);
        assertThat(entered).hasValue(4);
        assertThat(f.count("processing")).isEqualTo(4);
    }

    @Test
    void holdsNoMoreBytesThanItsMemory() {
        var big = OutboxQueue.raw("big");
        f.stage(40, n -> big.message(new byte[1 << 20]).withContentType("image/png"));
        var most = new AtomicLong();
        f.start(f.outbox
                .relay()
                .memory(8 << 20)
                .route(big, message -> most.accumulateAndGet(f.count("processing"), Math::max)));

        f.awaitCount("completed", 40);
        assertThat(most.get()).isBetween(1L, 5L);
    }

    @Test
    void queuesTakeTurnsOnASmallExecutor() {
        ExecutorService one = Executors.newSingleThreadExecutor(work -> new Thread(work, "mine"));
        f.db.closing(one::shutdownNow);
        var other = OutboxQueue.of("other", Integer.class);
        f.stage(5000, NUMBERS::message);
        var threads = new CopyOnWriteArrayList<String>();
        f.start(f.outbox
                .relay()
                .executor(one)
                .route(NUMBERS, message -> Thread.sleep(20))
                .route(other, message -> threads.add(Thread.currentThread().getName())));
        f.stage(other.message(1));

        await().untilAsserted(() -> assertThat(threads).containsExactly("mine"));
    }

    @Test
    void stopHandsUnstartedWorkBackAtOnceAndSavesWhatFinishes() throws Exception {
        f.stage(2000, NUMBERS::message);
        var release = new CountDownLatch(1);
        var blocked = new AtomicInteger();
        var first = new ConcurrentLinkedQueue<Integer>();
        Handler<Integer> handler = message -> {
            if (message.payload() >= 500) {
                blocked.incrementAndGet();
                release.await();
            }
            first.add(message.payload());
        };
        Relay relay = f.db.closing(f.outbox
                .relay()
                .lease(Duration.ofHours(1))
                .shutdownGrace(Duration.ofMinutes(2))
                .route(Route.to(NUMBERS, handler).with(Fixture.retry(1).withConcurrency(4)))
                .start());
        await().until(() -> blocked.get() == 4);

        var closing = CompletableFuture.runAsync(relay::close);
        var second = f.receive();
        f.awaitCount("completed", 1996);
        release.countDown();
        closing.get();

        assertThat(f.count("completed")).isEqualTo(2000);
        assertThat(Stream.concat(first.stream(), second.stream()).sorted()).isEqualTo(range(0, 2000));
    }

    @Test
    void attemptCutOffByAStopSpendsNothing() {
        UUID id = f.stage(NUMBERS.message(1));
        var entered = new AtomicBoolean();
        Relay relay = f.start(Fixture.retry(1), message -> {
            entered.set(true);
            new CountDownLatch(1).await();
        });
        await().untilTrue(entered);

        relay.close();

        assertThat(f.field(id, "status || attempts")).isEqualTo("pending0");
        assertThat(relay.health().running()).isFalse();
    }

    @Test
    void leaseIsRenewedForASlowHandler() {
        f.stage(NUMBERS.message(1));
        var calls = new AtomicInteger();
        for (int i = 0; i < 2; i++) {
            f.start(f.outbox.relay().lease(Duration.ofSeconds(2)).route(NUMBERS, message -> {
                calls.incrementAndGet();
                Thread.sleep(5000);
            }));
        }

        f.awaitCount("completed", 1);
        assertThat(calls).hasValue(1);
    }

    @Test
    void drainDeliversWhatIsDueAndCounts() {
        f.stage(100, NUMBERS::message);
        Relay.Drained drained = f.outbox
                .relay()
                .route(NUMBERS, message -> {
                    if (message.payload() < 3) {
                        throw new RejectedException("no");
                    }
                    if (message.payload() < 10) {
                        throw new RetryAfterException(Duration.ofHours(1), "later");
                    }
                })
                .drain();

        assertThat(drained).isEqualTo(new Relay.Drained(90, 7, 3));
        assertThat(f.count("completed")).isEqualTo(90);
    }

    @Test
    void drainOfAPatternEndsThoughOtherQueuesNeverRest() {
        f.stage(3, NUMBERS::message);
        // Each seal leaves one more message, of a queue that the pattern does not match.
        f.db.execute("""
                create function stage_another() returns trigger language plpgsql
                as $$ begin perform afterword.stage('other', '1'); return null; end $$;
                create trigger again after insert on afterword.cursor execute function stage_another()
                """);
        assertThat(f.outbox
                        .relay()
                        .route(OutboxQueue.raw("num*"), message -> {})
                        .drain()
                        .delivered())
                .isEqualTo(3);
    }

    @Test
    void twoConnectionsServeFailingHandlersAndWritersAlike() throws SQLException {
        var pool = f.db.pool(config -> {
            config.setMaximumPoolSize(2);
            config.setAutoCommit(false);
            config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        });
        var outbox = Outbox.on(pool);
        Relay relay = f.start(outbox.relay()
                .route(Route.to(NUMBERS, message -> {
                            throw new RejectedException("no");
                        })
                        .with(RouteOptions.DEFAULT.withConcurrency(16))));
        for (int n : range(0, 1000)) {
            outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, n));
        }

        f.awaitCount("failed", 1000);
        relay.close();
        await().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
        try (var a = pool.getConnection();
                var b = pool.getConnection()) {
            for (var connection : List.of(a, b)) {
                assertThat(connection.getNetworkTimeout()).isZero();
                assertThat(TestDatabase.execute(connection, "select pg_listening_channels()"))
                        .isEmpty();
                assertThat(TestDatabase.execute(connection, "select name from pg_settings where source = 'session'"))
                        .isSubsetOf(
                                "default_transaction_isolation",
                                "transaction_isolation",
                                "application_name",
                                "extra_float_digits");
            }
        }
    }
}
