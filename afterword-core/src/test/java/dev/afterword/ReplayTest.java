package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.AdminFixture.SENT;
import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    private List<Integer> drained() {
        return a.drain().stream().map(Message::payload).toList();
    }

    @Test
    void aDeadLetterKeepsItsIdAndStartsAgainAtAttemptOne() {
        UUID id = a.dead(2).get(0);

        assertThat(admin.as("ada").replay(DEAD.withId(id), Replay.DEFAULT).messages())
                .isEqualTo(1);

        assertThat(a.drain())
                .singleElement()
                .extracting("id", "attempt", "replayed")
                .containsExactly(id, 1, true);
        assertThat(admin.actions(5))
                .singleElement()
                .extracting("operator", "action", "target", "messages")
                .containsExactly("ada", "replay", "dead letters " + id, 1L);
        assertThat(f.count("failed")).isEqualTo(1);
    }

    @Test
    void aSleepingRelayDeliversAReplay() {
        a.dead(3);
        Collection<Integer> received = f.receive();
        admin.replay(DEAD, Replay.DEFAULT);
        await().untilAsserted(() -> assertThat(received).containsExactlyInAnyOrder(0, 1, 2));
    }

    @Test
    void selectsByCauseAndTimeAndADryRunChangesNothing() {
        a.dead(4);
        Instant between = admin.status().at();
        a.dead(6);

        assertThat(admin.replay(DEAD.between(null, between), Replay.DEFAULT.dryRun(true))
                        .messages())
                .isEqualTo(4);
        assertThat(admin.discard(DEAD.inQueue("numbers"), true, done -> {}).messages())
                .isEqualTo(10);
        assertThat(admin.replay(DEAD.between(between.plusSeconds(9999), null), Replay.DEFAULT)
                        .messages())
                .isZero();
        assertThat(admin.actions(5)).isEmpty();
        admin.replay(DEAD.withCause("odd").between(between, null), Replay.DEFAULT);

        assertThat(drained()).containsExactlyInAnyOrder(1, 3, 5);
    }

    @Test
    void saysWhyANamedMessageWasLeftAlone() {
        UUID sent = a.sent(1).get(0);
        UUID unknown = UUID.randomUUID();

        assertThat(admin.replay(DEAD.withIds(List.of(sent, unknown)), Replay.DEFAULT)
                        .skipped())
                .isEqualTo(Map.of(sent, "it is completed, not a dead letter", unknown, "there is no such message"));
        assertThatThrownBy(() -> DEAD.withIds(List.of())).hasMessageContaining("No message id");
        assertThatThrownBy(() -> admin.discard(SENT)).hasMessageContaining("Only dead letters");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replaysAtOnceRequeueEachMessageOnce(boolean sent) {
        List<UUID> ids = sent ? a.sent(2500) : a.dead(2500);
        var start = new CyclicBarrier(3);
        Supplier<Long> replay = () -> {
            assertDoesNotThrow(() -> start.await());
            return admin.replay(sent ? SENT : DEAD, Replay.DEFAULT).messages();
        };

        var replays = Stream.generate(() -> CompletableFuture.supplyAsync(replay, work -> new Thread(work).start()))
                .limit(3)
                .toList();

        assertThat(replays.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(2500);
        assertThat(a.drain().stream().map(Message::id).sorted())
                .isEqualTo(ids.stream().sorted().toList());
    }

    @Test
    void aSentMessageLeavesItsReceiptAndItsNeighboursStay() {
        List<UUID> ids = a.sent(10);

        admin.replay(SENT.withIds(List.of(ids.get(0), ids.get(4))), Replay.DEFAULT);

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(8);
        assertThat(drained()).containsExactlyInAnyOrder(0, 4);
    }

    @Test
    void asNewStagesCopiesAndDiscardsADeadOriginal() {
        UUID original = f.stage(
                NUMBERS.message(5).withHeader("tenant", "t1").withKey("k").withDedupeKey("d"));
        a.kill(RouteOptions.DEFAULT, number -> true);

        UUID copy = admin.replay(DEAD, Replay.DEFAULT.asNew(true)).copies().get(0);

        assertThat(f.field(original, "status")).isEqualTo("discarded");
        assertThat(a.drain())
                .singleElement()
                .extracting("id", "payload", "key", "headers")
                .containsExactly(copy, 5, "k", Map.of("tenant", "t1"));
        assertThat(admin.replay(SENT, Replay.DEFAULT.asNew(true)).copies())
                .hasSize(1)
                .doesNotContain(copy, original);
        assertThat(f.field(copy, "status")).isEqualTo("completed");
        assertThat(drained()).containsExactly(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void messagesOlderThanTheInboxsMemoryNeedAFlag(boolean sent) {
        List<UUID> ids = sent ? a.sent(5) : a.dead(5);
        Selection all = sent ? SENT : DEAD;
        f.db.execute("update afterword.log set created_at = created_at - interval '31 days' where seq <= 2");

        assertThatThrownBy(() -> admin.replay(all, Replay.DEFAULT))
                .hasMessageContainingAll("2 of the 5", "30d", "--beyond-inbox-memory");
        assertThatThrownBy(() -> admin.replay(all.withId(ids.get(0)), Replay.DEFAULT))
                .hasMessageContaining("1 of the 1");
        assertThat(admin.withInboxMemory(Duration.ofDays(60))
                        .replay(all, Replay.DEFAULT.dryRun(true))
                        .olderThanInboxMemory())
                .isZero();
        assertThat(a.drain()).isEmpty();

        assertThat(admin.replay(all, Replay.DEFAULT.beyondInboxMemory(true)).messages())
                .isEqualTo(5);
    }

    @Test
    void aRateSpacesTheStepsAndProgressCountsThem() {
        a.dead(6);
        var progress = new ArrayList<Long>();
        long start = System.nanoTime();

        admin.replay(DEAD, Replay.DEFAULT.rate(RateLimit.perSecond(20)).progress(progress::add));

        assertThat(progress).containsExactly(2L, 4L, 6L);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }

    @Test
    void aDeadLetterKeepsItsPlaceInItsKey() {
        range(0, 3).forEach(number -> a.keyed("a", number));
        a.kill(RouteOptions.DEFAULT, number -> number == 0);
        a.keyed("a", 3);

        admin.replay(DEAD, Replay.DEFAULT);

        assertThat(drained()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void discardingADeadLetterLetsItsKeyGoOn() {
        range(0, 3).forEach(number -> a.keyed("a", number));
        a.kill(RouteOptions.DEFAULT, number -> number == 0);

        assertThat(admin.discard(DEAD).messages()).isEqualTo(1);

        assertThat(drained()).containsExactly(1, 2);
        assertThat(admin.replay(SENT, Replay.DEFAULT).messages()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSentOrSkippedMessageJoinsItsKeysTail(boolean sent) {
        a.keyed("a", 0);
        a.keyed("a", 1);
        a.kill(RouteOptions.DEFAULT.withSkipDeadLetters(true), number -> !sent);
        a.keyed("a", 2);
        f.db.execute("select afterword.seal(100)");
        a.keyed("a", 3);

        admin.replay(sent ? SENT : DEAD, Replay.DEFAULT);
        a.keyed("a", 4);

        assertThat(drained()).containsExactly(2, 3, 0, 1, 4);
    }

    @Test
    void hasteningEndsBackoffsAndOnlyIfAskedDelays() {
        a.dead(1);
        a.keyed("a", 1);
        a.keyed("a", 2);
        a.drain(RouteOptions.DEFAULT, message -> {
            throw new RetryAfterException(Duration.ofHours(1), "busy");
        });
        f.stage(NUMBERS.message(3).withDelay(Duration.ofDays(1)));

        assertThat(admin.hasten("other")).isZero();
        assertThat(admin.hasten("numbers", false, true)).isOne();
        assertThat(admin.hasten("numbers", true, true)).isEqualTo(2);
        assertThat(drained()).isEmpty();
        assertThat(admin.hasten("numbers")).isOne();
        assertThat(drained()).containsExactly(1, 2);

        assertThat(admin.hasten("numbers", true, false)).isOne();
        assertThat(a.numbers().delayed()).isZero();
        assertThat(drained()).containsExactly(3);
    }

    @Test
    void aBlockingDeadLetterReplayedAsNewKeepsItsPlaceAsOftenAsItDies() {
        UUID id = a.keyed("a", 1);
        a.keyed("a", 2);
        for (int death = 0; death < 2; death++) {
            a.kill(RouteOptions.DEFAULT, number -> number == 1);
            a.keyed("a", 3 + death);
            assertThat(admin.show(id).orElseThrow().message().holds()).isEqualTo(2 + death);
            id = admin.replay(DEAD, Replay.DEFAULT.asNew(true)).copies().get(0);
        }

        assertThat(a.drain()).extracting(Message::payload).containsExactly(1, 2, 3, 4);
        assertThat(admin.search(Search.ALL, null, 1).matches().get(0).message().id())
                .isEqualTo(id);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(6);
        assertThat(f.db.count("select count(*) from afterword.retained")).isZero();
    }

    @Test
    void aDedupeKeyIsFreedByADiscardOrCancelAndPassesToACopy() {
        Draft invoice = NUMBERS.message(1).withDedupeKey("invoice-7");
        UUID first = f.stage(invoice);
        a.kill(RouteOptions.DEFAULT, number -> true);
        UUID copy = admin.replay(DEAD, Replay.DEFAULT.asNew(true)).copies().get(0);
        assertThat(f.stage(invoice)).isEqualTo(copy);
        a.kill(RouteOptions.DEFAULT, number -> true);

        admin.discard(DEAD);
        UUID corrected = f.stage(invoice);
        admin.cancel(Selection.waitingMessages());

        assertThat(List.of(first, copy, corrected, f.stage(invoice))).doesNotHaveDuplicates();
    }

    @Test
    void cancellingTheHeadOfAKeyLetsTheRestGoInOrder() {
        UUID head = a.keyed("a", 1);
        a.keyed("a", 2);
        a.drain(RouteOptions.DEFAULT, message -> {
            throw new RetryAfterException(Duration.ofHours(1), "busy");
        });
        UUID unsealed = a.keyed("a", 3);
        a.keyed("a", 4);

        assertThat(admin.cancel(Selection.waitingMessages().withIds(List.of(head, unsealed)))
                        .messages())
                .isEqualTo(2);

        assertThat(drained()).containsExactly(2, 4);
        assertThat(a.why(head)).contains("cancelled");
    }

    /** Whatever operators do, in any order, each stored message is in exactly one place and the figures add up. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void noMessageIsLostOrInTwoPlaces(long seed) {
        var random = new Random(seed);
        f.db.execute("select setval('afterword.log_seq', 8100)");
        var ids = new ArrayList<>(a.sent(1));
        long pruned = 0;
        for (int round = 0; round < 40; round++) {
            int luck = random.nextInt(5);
            Selection some = DEAD.withIds(
                    random.ints(30, 0, ids.size()).mapToObj(ids::get).toList());
            switch (random.nextInt(7)) {
                case 0, 1 ->
                    ids.addAll(f.stage(
                            30,
                            i -> i % 3 == 0
                                    ? NUMBERS.message(i)
                                    : NUMBERS.message(i).withKey("k" + random.nextInt(9))));
                case 2 -> a.kill(RouteOptions.DEFAULT.withSkipDeadLetters(luck == 0), number -> number % 5 == luck);
                case 3 -> admin.replay(some, Replay.DEFAULT);
                case 4 -> admin.replay(SENT.withIds(some.ids()), Replay.DEFAULT);
                case 5 -> admin.discard(some);
                default -> pruned += admin.prune(Duration.ZERO, null);
            }
            assertThat(f.db.column("""
                    select seq from afterword.unsealed
                    union all select afterword.members(seqs) from afterword.batch
                    union all select afterword.members(seqs) from afterword.receipt order by 1
                    """))
                    .hasSize((int) (ids.size() - pruned))
                    .isEqualTo(f.db.column("select seq from afterword.log order by 1"));
            Status status = admin.status();
            assertThat(status.queues().stream()
                            .mapToLong(queue -> queue.backlog() + queue.held())
                            .sum())
                    .isEqualTo(f.count("pending"));
            assertThat(status.dead()).isEqualTo(f.count("failed"));
        }
        admin.replay(DEAD, Replay.DEFAULT);
        a.drain();
        assertThat(f.count("completed") + f.count("discarded") + pruned).isEqualTo(ids.size());
    }
}
