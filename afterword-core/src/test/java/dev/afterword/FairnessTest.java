package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.log.LogStore;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.Claims;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One party's load is not everybody's delay. These tests count the work of a step, and do not time it. */
class FairnessTest {
    private static final OutboxQueue<Integer> BULK = OutboxQueue.of("bulk", Integer.class);

    @RegisterExtension
    final Fixture f = new Fixture();

    @Test
    void newMessageOfAnotherQueueIsSealedAheadOfABacklog() {
        f.stage(5000, BULK::message);
        f.stage(NUMBERS.message(1));

        seal(100);

        assertThat(sealed("numbers")).isOne();
        assertThat(sealed("bulk")).isEqualTo(100);
        sealAll(700);
        assertThat(sealed("bulk")).isEqualTo(5000);
        assertThat(sealed("numbers")).isOne();
    }

    @Test
    void newMessageIsSealedAheadOfALongWritersCommit() throws SQLException {
        Connection longWriter = f.db.begin();
        for (int n = 0; n < 300; n++) {
            f.outbox.stage(longWriter, BULK, n);
            f.db.execute("select afterword.stage('other', '0')");
            if (n % 4 == 0) {
                seal(1000);
            }
        }
        longWriter.commit();
        f.stage(NUMBERS.message(1));

        seal(50);

        assertThat(sealed("numbers")).isOne();
        assertThat(sealed("bulk")).isEqualTo(50);
        sealAll(50);
        assertThat(sealed("bulk")).isEqualTo(300);
    }

    /** Small passes keep the sealer behind, so that rows are expedited and gaps are read in parts all the time. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void keysStayInOrderWhateverIsSealedAhead(long seed) throws SQLException {
        var random = new Random(seed);
        f.outbox.subscribe(Subscription.of("numbers", "topic.*"));
        List<Connection> writers = List.of(f.db.begin(), f.db.begin(), f.db.begin());
        int next = 0;
        for (int step = 0; step < 400; step++) {
            int writer = random.nextInt(writers.size());
            Connection tx = writers.get(writer);
            switch (random.nextInt(6)) {
                case 0, 1, 2 -> {
                    var topic = Topic.of("topic." + random.nextInt(4), Integer.class);
                    String key = writer + "-" + random.nextInt(3);
                    int from = next;
                    next += 1 + random.nextInt(20);
                    f.outbox.stageAll(
                            tx,
                            IntStream.range(from, next)
                                    .mapToObj(n -> topic.message(n).withKey(key))
                                    .toList());
                }
                case 3 -> tx.commit();
                default -> seal(1 + random.nextInt(15));
            }
        }
        for (Connection tx : writers) {
            tx.commit();
        }

        var received = new ConcurrentLinkedQueue<Message<Integer>>();
        f.outbox.relay().route(NUMBERS, received::add).drain();

        var byKey = new HashMap<String, List<Integer>>();
        received.forEach(
                m -> byKey.computeIfAbsent(m.key(), key -> new ArrayList<>()).add(m.payload()));
        assertThat(received.stream().map(Message::payload).sorted().toList()).isEqualTo(range(0, next));
        assertThat(byKey.values()).allSatisfy(numbers -> assertThat(numbers).isSorted());
    }

    @Test
    void timersOfAnyTimeAndPriorityMakeFewBatches() {
        f.stage(
                20_000,
                n -> BULK.message(n)
                        .withPriority(n)
                        .withDelay(Duration.ofHours(1).plusSeconds(n)));

        sealAll(65_536);

        assertThat(f.db.count("select count(*) from afterword.batch")).isLessThan(10);
    }

    @Test
    void timersThatShareABatchEachGoAtTheirOwnTime() {
        var random = new Random(1);
        Instant start = Instant.now().plusMillis(500);
        List<Instant> times = IntStream.range(0, 300)
                .mapToObj(n -> start.plusMillis(n % 10 == 0 ? 3_600_000 : random.nextInt(2000)))
                .toList();
        f.stage(
                times.size(),
                n -> NUMBERS.message(n).withDeliverAt(times.get(n)).withPriority(n % 3));
        var early = new ConcurrentLinkedQueue<Integer>();

        f.start(RouteOptions.DEFAULT, message -> {
            if (Instant.now().isBefore(times.get(message.payload())) || message.priority() != message.payload() % 3) {
                early.add(message.payload());
            }
        });

        f.awaitCount("completed", 270);
        assertThat(early).isEmpty();
        assertThat(f.count("pending")).isEqualTo(30);
    }

    @Test
    void largeMessageDoesNotMakeItsNeighboursCountAsLarge() {
        var raw = OutboxQueue.raw("numbers");
        f.stage(2001, n -> raw.message(new byte[n == 1000 ? 5 << 20 : 10]).withContentType("application/pdf"));
        Claims claims = claims();

        assertThat(claim(claims, 1 << 20)).hasSize(1000);
        assertThat(claim(claims, 1 << 20)).hasSize(1);
        assertThat(claim(claims, 1 << 20)).hasSize(1000);
    }

    @Test
    void blockedKeysBacklogIsPassedInFewClaims() {
        f.stage(NUMBERS.message(0).withKey("blocked"));
        f.outbox
                .relay()
                .route(NUMBERS, message -> {
                    throw new RejectedException("no");
                })
                .drain();
        for (int i = 0; i < 150; i++) {
            f.stage(40, n -> NUMBERS.message(n).withKey("blocked"));
            seal(1000);
        }
        f.stage(100, n -> NUMBERS.message(n).withKey("k" + n));

        assertThat(claim(claims(), 1 << 20)).hasSize(100);
    }

    @Test
    void onlyQueuesWithWorkAreListed() {
        f.stage(500, n -> OutboxQueue.of("once." + n, Integer.class).message(n));
        f.outbox.relay().route(OutboxQueue.raw("*"), message -> {}).drain();
        f.stage(BULK.message(1).withDelay(Duration.ofDays(1)));
        f.stage(NUMBERS.message(1));
        sealAll(1000);

        assertThat(claims().queues()).containsExactly("numbers");
    }

    @Test
    void passThatTimesOutIsTriedAgainSmaller() {
        // The trigger stands in for a server on which a pass over many messages outlasts the role's timeout.
        f.db.execute("""
                create function time_out() returns trigger language plpgsql as $$
                begin raise query_canceled using message = 'canceling statement due to statement timeout'; end $$;
                create trigger slow before insert on afterword.batch for each row when (new.size > 500)
                execute function time_out()
                """);
        f.stage(3000, NUMBERS::message);

        var received = f.receive();

        await().until(() -> received.size() == 3000);
    }

    @Test
    void messageWhoseRowIsGoneWedgesNothing() {
        f.stage(3, n -> NUMBERS.message(n).withKey("k"));
        f.stage(NUMBERS.message(3));
        seal(100);
        f.db.execute("delete from afterword.log where convert_from(payload, 'UTF8') in ('1', '3')");

        var received = f.receive();

        await().until(() -> f.db.count("select count(*) from afterword.batch") == 0);
        assertThat(received).containsExactly(0, 2);
    }

    @Test
    void messagesOfEverySegmentAreDelivered() throws SQLException {
        var received = f.receive();
        Connection late = f.db.begin();
        f.outbox.stage(late, NUMBERS, 0);
        for (int n = 1; n < 11; n++) {
            f.db.execute("select setval('afterword.log_seq', afterword.segment_end(nextval('afterword.log_seq')) - 2)");
            int from = 10 * n;
            f.stage(3, i -> NUMBERS.message(from + i).withKey("k"));
        }
        TestDatabase.execute(late, "commit");

        await().until(() -> received.size() == 31);
        assertThat(received.stream().filter(n -> n > 0).toList()).isSorted();
    }

    private Claims claims() {
        var database = new Database(f.db.dataSource(), "afterword");
        return new LogStore(database).claims(database, Duration.ofMinutes(1));
    }

    private static List<Claim.Item> claim(Claims claims, long bytes) {
        var want = new ClaimRequest.Want("numbers", 10_000, bytes, RouteOptions.DEFAULT);
        return claims.claim(new ClaimRequest(List.of(want), 10_000, bytes, true, Duration.ZERO)).claims().stream()
                .flatMap(claim -> claim.items().stream())
                .toList();
    }

    private boolean seal(int most) {
        return (Boolean) f.db.column("select more from afterword.seal(?)", most).get(0);
    }

    private void sealAll(int most) {
        await().pollInterval(Duration.ofMillis(1)).until(() -> !seal(most));
    }

    private long sealed(String queue) {
        return f.db.count("select coalesce(sum(size), 0) from afterword.batch where queue = ?", queue);
    }
}
