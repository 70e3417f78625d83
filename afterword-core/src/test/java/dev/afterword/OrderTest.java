package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrderTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    /** Writers, failures, lingering handlers and rolling restarts, all drawn from the seed. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void eachKeyArrivesInOrderOnceAndNeverTwoAtATime(long seed) throws Exception {
        int keys = seed == 1 ? 3 : 40;
        int perKey = 2400 / keys;
        var received = new ConcurrentHashMap<String, List<Integer>>();
        Set<String> inFlight = ConcurrentHashMap.newKeySet();
        var overlaps = new CopyOnWriteArrayList<String>();
        Handler<Integer> handler = message -> {
            if (!inFlight.add(message.key())) {
                overlaps.add(message.key());
            }
            try {
                int luck = new SplittableRandom(Objects.hash(seed, message.key(), message.payload(), message.attempt()))
                        .nextInt(1000);
                Thread.sleep(luck < 4 ? 250 : luck % 3);
                if (luck >= 950) {
                    throw new RetryAfterException(Duration.ofMillis(5), "unlucky");
                }
                received.computeIfAbsent(message.key(), key -> new CopyOnWriteArrayList<>())
                        .add(message.payload());
            } finally {
                inFlight.remove(message.key());
            }
        };
        Supplier<Relay> newRelay = () -> f.db.closing(f.outbox
                .relay()
                .route(Route.to(NUMBERS, handler).with(Fixture.retry(50).withConcurrency(8)))
                .start());
        var relays = new ArrayDeque<>(List.of(newRelay.get(), newRelay.get(), newRelay.get()));
        var writers = CompletableFuture.allOf(IntStream.range(0, 3)
                .mapToObj(w -> CompletableFuture.runAsync(
                        () -> write(new Random(seed * 10 + w), w, keys, perKey), work -> new Thread(work).start()))
                .toArray(CompletableFuture[]::new));

        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(150))
                .until(() -> {
                    relays.removeFirst().close();
                    relays.addLast(newRelay.get());
                    return writers.isDone() && f.count("completed") == keys * perKey;
                });

        assertThat(overlaps).isEmpty();
        assertThat(received)
                .hasSize(keys)
                .allSatisfy((key, numbers) -> assertThat(numbers).isEqualTo(range(0, perKey)));
    }

    private void write(Random random, int writer, int keys, int perKey) {
        var open = new ArrayList<>(IntStream.range(0, keys)
                .filter(key -> key % 3 == writer)
                .boxed()
                .toList());
        var next = new int[keys];
        while (!open.isEmpty()) {
            var drafts = new ArrayList<Draft>();
            for (int n = random.nextInt(12); n >= 0 && !open.isEmpty(); n--) {
                Integer key = open.get(random.nextInt(open.size()));
                drafts.add(NUMBERS.message(next[key]++).withKey("key-" + key));
                if (next[key] == perKey) {
                    open.remove(key);
                }
            }
            f.outbox.inTransaction(tx -> {
                f.outbox.stageAll(tx, drafts);
                LockSupport.parkNanos(random.nextInt(5_000_000));
            });
        }
    }

    @Test
    void hangingKeyHoldsUpNoOther() {
        f.stage(3000, n -> NUMBERS.message(n).withKey(n % 3 == 0 ? "slow" : "key-" + n % 200));
        var release = new CountDownLatch(1);
        var slow = new CopyOnWriteArrayList<Integer>();
        f.start(RouteOptions.DEFAULT, message -> {
            if (message.key().equals("slow")) {
                slow.add(message.payload() / 3);
                release.await();
            }
        });

        f.awaitCount("completed", 2000);
        assertThat(slow).containsExactly(0);
        assertThat(
                        f.db.count(
                                "select count(*) from pg_stat_activity where datname = current_database() and state like 'idle in%'"))
                .isZero();
        release.countDown();
        f.awaitCount("completed", 3000);
        assertThat(slow).isEqualTo(range(0, 1000));
    }

    @ParameterizedTest
    @CsvSource({"false, 201", "true, 299"})
    void deadLetterBlocksItsKeyUnlessTheQueueSkips(boolean skip, int delivered) {
        f.stage(200, n -> NUMBERS.message(n).withKey(n < 100 ? "broken" : "key-" + n));
        f.start(Fixture.retry(2).withSkipDeadLetters(skip), message -> {
            if (message.payload() == 1) {
                throw new IllegalStateException("cannot");
            }
        });
        f.awaitCount("failed", 1);
        f.stage(100, n -> NUMBERS.message(200 + n).withKey("key-" + n));

        f.awaitCount("completed", delivered);
        assertThat(f.count("pending")).isEqualTo(299 - delivered);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keyThatWasSealedInDribletsCatchesUpInAFewClaims(boolean parked) {
        f.stage(NUMBERS.message(0).withKey("k"));
        var received = new CopyOnWriteArrayList<Integer>();
        Relay.Builder relay = f.outbox.relay().route(NUMBERS, message -> {
            if (parked && message.payload() == 0 && message.attempt() == 1) {
                throw new RetryAfterException(Duration.ofHours(1), "later");
            }
            received.add(message.payload());
        });
        relay.drain();
        for (int n = 1; n < 100; n++) {
            f.stage(NUMBERS.message(n).withKey("k"));
            f.db.execute("select afterword.seal(10)");
            if (parked) {
                relay.drain();
            }
        }
        f.outbox.admin().hasten("numbers");
        relay.drain();
        assertThat(received).isEqualTo(range(0, 100));
        assertThat(f.db.count("select count(*) from afterword.receipt")).isLessThan(20);
    }

    @Test
    void searchForASlotsHeadMovesOnButNeverPastAWaitingMessage() {
        String lanesFrom = "select lanes_from from afterword.queue";
        IntConsumer stageAndSeal = n -> {
            f.stage(NUMBERS.message(n).withKey("k"));
            f.db.execute("select afterword.seal(10)");
        };
        var received = new CopyOnWriteArrayList<Integer>();
        Relay.Builder relay = f.outbox.relay().route(NUMBERS, message -> received.add(message.payload()));
        range(0, 100).forEach(stageAndSeal::accept);
        assertThat(f.db.count(lanesFrom)).isZero();
        relay.drain();
        range(100, 200).forEach(stageAndSeal::accept);
        assertThat(f.db.count(lanesFrom)).isEqualTo(101);
        relay.drain();
        assertThat(received).isEqualTo(range(0, 200));
    }

    @Test
    void orderIsThatOfStagingNotOfBeginning() throws SQLException {
        Connection first = f.db.begin();
        TestDatabase.execute(first, "select pg_current_xact_id()");
        f.stage(NUMBERS.message(1).withKey("order"));
        f.outbox.stage(first, NUMBERS.message(2).withKey("order"));
        f.outbox.stage(first, NUMBERS.message(3).withKey("order"));
        first.commit();
        var received = f.receive();

        f.awaitCount("completed", 3);
        assertThat(received).containsExactly(1, 2, 3);
    }
}
