package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A busy log is pruned by truncating whole segments, and nothing that is still needed goes with them. */
class SegmentTest {
    private static final int MANY = 25_000;

    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    private void deliverMany() {
        f.db.execute(
                "select afterword.stage_many(array_fill('bulk'::text, array[?]), array_fill('1'::bytea, array[?]))",
                MANY,
                MANY);
        f.outbox
                .relay()
                .route(OutboxQueue.raw("bulk"), () -> batch -> batch.forEach(one -> one.complete(Outcome.delivered())))
                .drain();
    }

    private boolean isTruncated(int segment) {
        return f.db.count("select pg_relation_size(('afterword.log_' || ?)::regclass)", segment) == 0;
    }

    private long rows() {
        return f.db.count("select count(*) from afterword.retained");
    }

    private static long rowsSeenBy(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                var result =
                        statement.executeQuery("select count(*) from afterword.retained where queue = 'numbers'")) {
            result.next();
            return result.getLong(1);
        }
    }

    @Test
    void survivorsAreCarriedOutAndStillDeliveredInOrder() {
        f.db.execute("create publication everything for all tables");
        UUID dead = a.dead(1).get(0);
        f.stage(NUMBERS.message(1).withDelay(Duration.ofDays(30)));
        a.keyed("k", 2);
        deliverMany();
        a.keyed("k", 3);

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(MANY);

        assertThat(isTruncated(0)).isTrue();
        assertThat(rows()).isEqualTo(4);
        a.keyed("k", 4);
        assertThat(a.drain()).extracting(Message::payload).containsExactly(2, 3, 4);
        f.replay(dead);
        assertThat(a.drain()).extracting(Message::id).containsExactly(dead);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(4);
        assertThat(rows()).isOne();
        assertThat(f.db.count("select count(*) from afterword.garbage")).isZero();
    }

    @Test
    void aRelayLetsGarbageWaitForItsSegmentButHidesIt() {
        deliverMany();
        f.db.execute("update afterword.receipt set settled_at = settled_at - interval '2 days'");

        assertThat(admin.pruneServed(List.of("bulk"), Duration.ofDays(1), null)).isEqualTo(MANY);

        assertThat(rows()).isEqualTo(MANY);
        assertThat(f.db.count("select count(*) from afterword.messages")).isZero();
        f.db.execute("update afterword.garbage set since = since - interval '10 hours'");
        admin.pruneServed(List.of("bulk"), Duration.ofDays(1), null);
        assertThat(rows()).isZero();
    }

    @Test
    void anOpenWriterKeepsItsSegment() throws SQLException {
        Connection writer = f.db.begin();
        UUID late = f.outbox.stage(writer, NUMBERS.message(1));
        deliverMany();

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(MANY);
        assertThat(isTruncated(0)).isFalse();
        writer.commit();
        admin.prune(Duration.ZERO, null);

        assertThat(isTruncated(0)).isTrue();
        assertThat(a.drain()).extracting(Message::id).containsExactly(late);
    }

    @Test
    void anOldSnapshotStillSeesTheRowsThatWereCarried() throws SQLException {
        a.dead(2);
        deliverMany();
        Connection backup = f.db.begin();
        TestDatabase.execute(backup, "set transaction isolation level repeatable read; select 1");

        admin.prune(Duration.ZERO, null);

        assertThat(rows()).isEqualTo(2);
        assertThat(rowsSeenBy(backup)).isEqualTo(2);
        backup.commit();
        admin.prune(Duration.ZERO, null);
        assertThat(isTruncated(0)).isTrue();
    }

    @Test
    void neitherPruningNorStagingWaitsForABackup() throws SQLException {
        deliverMany();
        Connection backup = f.db.begin();
        TestDatabase.execute(backup, "lock table afterword.log in access share mode");

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(MANY);

        assertThat(rows()).isZero();
        assertThat(a.sent(1)).hasSize(1);
    }

    @Test
    void aCancelledMessageIsNotRevivedByBeingCarried() {
        deliverMany();
        f.stage(NUMBERS.message(1));
        f.db.execute("select afterword.cancel(id) from afterword.log where queue = 'numbers'");

        admin.prune(Duration.ZERO, null);

        assertThat(a.drain()).isEmpty();
    }

    @Test
    void aRelaysRightsAreEnoughAndAWritersAreNot() throws SQLException {
        a.dead(1);
        deliverMany();
        String role = "pruner_" + f.db.name();
        f.db.execute("create role %1$s login; grant usage on schema afterword to %1$s".formatted(role));
        Connection limited = f.db.begin();
        assertThatThrownBy(() ->
                        TestDatabase.execute(limited, "set role " + role + "; select afterword.truncate_segment(1)"))
                .hasMessageContaining("permission denied");
        limited.rollback();
        f.db.execute("""
                grant select, insert, update, delete on all tables in schema afterword to %1$s;
                grant usage, select, update on all sequences in schema afterword to %1$s
                """.formatted(role));

        assertThat(Outbox.on(f.db.pool(
                                config -> config.setJdbcUrl(f.db.url().replace("user=postgres", "user=" + role))))
                        .admin()
                        .prune(Duration.ZERO, null))
                .isEqualTo(MANY);

        assertThat(isTruncated(0)).isTrue();
    }

    /** Goes around the ring with small segments, while keyed messages are written, claimed, failed and replayed. */
    @Test
    void nothingIsLostOrReorderedWhileSegmentsAreRetired() {
        Set<Integer> committed = ConcurrentHashMap.newKeySet();
        Map<Integer, Integer> deliveries = new ConcurrentHashMap<>();
        Map<String, Integer> lastOfKey = new ConcurrentHashMap<>();
        Set<Integer> outOfOrder = ConcurrentHashMap.newKeySet();
        Handler<Integer> handler = message -> {
            if (message.key() == null && message.payload() % 5 == 0 && !message.replayed()) {
                throw new RejectedException("not yet");
            }
            deliveries.merge(message.payload(), 1, Integer::sum);
            Integer last = message.key() == null ? null : lastOfKey.put(message.key(), message.payload());
            if (last != null && last > message.payload()) {
                outOfOrder.add(message.payload());
            }
        };
        f.start(f.outbox.relay().route(NUMBERS, handler).retention(Duration.ofMillis(100)));
        f.start(f.outbox.relay().route(NUMBERS, handler).retention(Duration.ofMillis(100)));
        var running = new AtomicBoolean(true);
        var numbers = new AtomicInteger();
        var threads = Executors.newCachedThreadPool();
        var work = Stream.<Runnable>of(
                        () -> committed.add(write("a", numbers.incrementAndGet())),
                        () -> committed.add(write("b", numbers.incrementAndGet())),
                        () -> admin.replay(DEAD, Replay.DEFAULT))
                .map(step -> CompletableFuture.runAsync(
                        () -> {
                            while (running.get()) {
                                step.run();
                            }
                        },
                        threads))
                .toList();

        try {
            for (int lap = 0; lap < 12; lap++) {
                int written = committed.size();
                await().pollDelay(Duration.ZERO).until(() -> committed.size() > written + 20);
                long segment = f.db.count("select afterword.current_segment()");
                await().until(() -> f.db.count("select afterword.close_segment(?::integer)::integer", segment) == 1);
            }
        } finally {
            running.set(false);
            threads.shutdown();
        }
        work.forEach(CompletableFuture::join);

        await().until(() -> {
            admin.replay(DEAD, Replay.DEFAULT);
            return rows() == 0;
        });
        assertThat(deliveries.keySet()).isEqualTo(committed);
        assertThat(deliveries.values()).containsOnly(1);
        assertThat(outOfOrder).isEmpty();
    }

    private int write(String key, int number) {
        Draft draft = NUMBERS.message(number);
        f.stage(number % 2 == 0 ? draft.withKey(key) : draft);
        return number;
    }
}
