package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StagingTest {
    private static final OutboxQueue<byte[]> RAW = OutboxQueue.raw("raw");

    @RegisterExtension
    final Fixture f = new Fixture();

    private List<Message<byte[]>> delivered() {
        var messages = new CopyOnWriteArrayList<Message<byte[]>>();
        f.outbox
                .relay()
                .route(Route.to(OutboxQueue.raw("*"), messages::add).with(RouteOptions.DEFAULT.withConcurrency(1)))
                .drain();
        return messages;
    }

    @Test
    void messageExistsOnlyIfItsTransactionCommits() {
        assertThatThrownBy(() -> f.outbox.inTransaction(tx -> {
                    f.outbox.stage(tx, NUMBERS, 1);
                    throw new IOException("disk");
                }))
                .isInstanceOf(IOException.class);
        UUID id = f.stage(NUMBERS.message(2));

        assertThat(delivered()).extracting(Message::id).containsExactly(id);
        assertThat(id.version()).isEqualTo(7);
        assertThat(id.variant()).isEqualTo(2);
        assertThat(Instant.ofEpochMilli(id.getMostSignificantBits() >>> 16))
                .isBetween(Instant.now().minusSeconds(600), Instant.now());
    }

    @Test
    void swallowedSqlErrorIsNotReportedAsACommit() {
        assertThatThrownBy(() -> f.outbox.inTransaction(tx -> {
                    f.outbox.stage(tx, NUMBERS, 1);
                    assertThatThrownBy(() -> TestDatabase.execute(tx, "select 1 / 0"))
                            .isInstanceOf(SQLException.class);
                }))
                .hasMessageContaining("Nothing was committed");
    }

    @Test
    void autoCommitIsRefused() throws SQLException {
        try (Connection connection = f.db.dataSource().getConnection()) {
            assertThatThrownBy(() -> f.outbox.stage(connection, NUMBERS, 1)).hasMessageContaining("auto-commit");
        }
        assertThat(delivered()).isEmpty();
    }

    @Test
    void bytesStagedAreTheBytesDelivered() {
        String odd = "{ \"a\":1e3,  \"a\": 1.10, \"é\": \"\\u0000\\ud800😀\" }";
        byte[] binary = {0, (byte) 0xff, 1};
        f.stage(RAW.message(odd.getBytes(UTF_8)));
        f.db.execute("select afterword.stage('raw', '" + odd + "')");
        f.db.execute("select afterword.stage('raw', ?::json)", odd);
        f.stage(RAW.message(binary).withContentType("application/pdf"));
        f.db.execute("select afterword.stage('raw', ?)", (Object) binary);
        f.db.execute("select afterword.stage('raw', jsonb_build_object('n', 1), headers => '{\"a\": \"b\"}')");

        var messages = delivered();
        assertThat(messages)
                .extracting(Message::payload)
                .containsExactly(
                        odd.getBytes(UTF_8),
                        odd.getBytes(UTF_8),
                        odd.getBytes(UTF_8),
                        binary,
                        binary,
                        "{\"n\": 1}".getBytes(UTF_8));
        assertThat(messages)
                .extracting(Message::contentType)
                .containsExactly(
                        Message.JSON,
                        Message.JSON,
                        Message.JSON,
                        "application/pdf",
                        "application/octet-stream",
                        Message.JSON);
        assertThat(messages.get(5).headers()).isEqualTo(Map.of("a", "b"));
        assertThat(f.db.column("select payload::text from afterword.messages")).contains(odd);
    }

    @Test
    void manyAreStagedInOrderWithTheirOptions() {
        List<UUID> ids = f.stage(1000, n -> NUMBERS.message(n).withKey("k").withHeader("n", "\"" + n + "\\"));

        var messages = delivered();
        assertThat(messages).extracting(Message::id).isEqualTo(ids);
        assertThat(messages.get(7).headers()).isEqualTo(Map.of("n", "\"7\\"));
    }

    @Test
    void ambientHeadersYieldToTheMessagesOwn() {
        var outbox = Outbox.builder(f.db.dataSource())
                .headers(() -> Map.of("a", "ambient", "b", "ambient"))
                .build();
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS.message(1).withHeader("a", "own")));

        assertThat(delivered().get(0).headers()).isEqualTo(Map.of("a", "own", "b", "ambient"));
    }

    @Test
    void repeatedDedupeKeyReturnsTheFirstIdUntilItIsPruned() {
        UUID first = f.stage(NUMBERS.message(1).withDedupeKey("a"));
        List<UUID> batch = f.stage(4, n -> NUMBERS.message(n).withDedupeKey(n % 2 == 0 ? "a" : "b"));
        assertThat(batch).containsExactly(first, batch.get(1), first, batch.get(1));
        assertThat(f.db.column("select afterword.stage('numbers', '1', dedupe_key => 'a')"))
                .containsExactly(first);
        assertThat(f.stage(OutboxQueue.of("other", Integer.class).message(1).withDedupeKey("a")))
                .isNotEqualTo(first);
        assertThat(delivered()).hasSize(3);
        assertThat(f.stage(NUMBERS.message(1).withDedupeKey("a"))).isEqualTo(first);

        f.outbox.admin().prune(Duration.ZERO, null);

        assertThat(f.stage(NUMBERS.message(1).withDedupeKey("a"))).isNotEqualTo(first);
    }

    @Test
    void racingBatchesOfDedupeKeysNeitherDeadlockNorRepeat() throws Exception {
        ExecutorService writers = Executors.newFixedThreadPool(6);
        f.db.closing(writers::shutdownNow);
        var results = writers.invokeAll(range(0, 6).stream()
                .<Callable<Set<UUID>>>map(seed -> () -> {
                    var keys = new ArrayList<>(range(0, 500));
                    Collections.shuffle(keys, new Random(seed));
                    return Set.copyOf(f.stage(500, n -> NUMBERS.message(n).withDedupeKey("k" + keys.get(n))));
                })
                .toList());

        for (var result : results) {
            assertThat(result.get()).isEqualTo(results.get(0).get());
        }
        assertThat(f.count("pending")).isEqualTo(500);
    }

    @Test
    void outboxesInTwoSchemasDoNotDisturbEachOther() {
        var second = Outbox.builder(f.db.dataSource()).schema("order").build();
        assertThatThrownBy(() -> second.inTransaction(tx -> second.stage(tx, NUMBERS, 1)))
                .hasMessageContaining("afterword migrate");
        assertThatThrownBy(() -> second.relay().start()).hasMessageContaining("afterword migrate");
        second.migrate();
        var fromFirst = f.receive();
        var fromSecond = new ConcurrentLinkedQueue<Integer>();
        f.start(second.relay().route(NUMBERS, message -> fromSecond.add(message.payload())));

        for (int n : range(0, 100)) {
            f.outbox.inTransaction(tx -> {
                f.outbox.stage(tx, NUMBERS.message(n).withKey("k").withDedupeKey("d" + n));
                second.stage(tx, NUMBERS.message(100 + n).withKey("k").withDedupeKey("d" + n));
            });
        }

        await().until(() -> fromFirst.size() == 100 && fromSecond.size() == 100);
        assertThat(fromFirst).containsExactlyElementsOf(range(0, 100));
        assertThat(fromSecond).containsExactlyElementsOf(range(100, 200));
    }

    @Test
    void sqlTakesANullPriorityAndPayloadsOfAnyType() {
        f.db.execute("select afterword.stage('raw', true, priority => null), afterword.stage('raw', 1.50)");

        assertThat(delivered())
                .extracting(message -> new String(message.payload(), UTF_8))
                .containsExactly("true", "1.50");
    }

    /** A disabled kind of plan counts as so dear that a server with a JIT compiler would compile at every call. */
    @Test
    void functionsThatSteerThePlannerTurnJitOff() {
        assertThat(f.db.column("""
                select proname from pg_proc
                where pronamespace = 'afterword'::regnamespace and proconfig::text like '%enable%' and 'jit=off' <> all (proconfig)
                """)).isEmpty();
    }
}
