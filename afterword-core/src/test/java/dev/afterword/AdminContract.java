package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What operators can do with every store. */
abstract class AdminContract extends StoreHarness {
    @Test
    void deadLettersAreListedInPagesAndGroupedByCause() {
        List<UUID> ids = kill(5);
        var listed = new ArrayList<UUID>();
        String next = null;
        do {
            StoredMessage.Page page = admin.dead(Selection.deadLetters(), next, 2);
            page.messages().forEach(message -> listed.add(message.id()));
            next = page.next();
        } while (next != null);

        assertThat(listed).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(admin.causes(Selection.deadLetters())).singleElement().satisfies(cause -> {
            assertThat(cause.cause()).isEqualTo("503");
            assertThat(cause.count()).isEqualTo(5);
            assertThat(cause.example()).isEqualTo("busy: later");
        });
        assertThat(admin.dead(Selection.deadLetters().withCause("503"), null, 9).messages())
                .hasSize(5);
        assertThat(admin.dead(Selection.deadLetters().withCause("500"), null, 9).messages())
                .isEmpty();
    }

    @Test
    void replayKeepsTheIdStartsTheAttemptsAgainAndSaysSo() {
        List<UUID> ids = kill(2);
        assertThat(admin.replay(Selection.deadLetters().withId(ids.get(1)), Replay.DEFAULT)
                        .messages())
                .isOne();
        assertThat(drain())
                .extracting(Message::id, Message::attempt, Message::replayed)
                .containsExactly(tuple(ids.get(1), 1, true));

        assertThat(admin.replay(Selection.sentMessages().inQueue(NUMBERS.name()), Replay.DEFAULT)
                        .messages())
                .isOne();
        assertThat(drain())
                .singleElement()
                .matches(message -> message.replayed() && message.id().equals(ids.get(1)));
        assertThat(count("failed")).isOne();
    }

    @Test
    void twoReplaysAtOnceSendEachDeadLetterOnceAndLeaveLiveClaimsAlone() {
        List<UUID> dead = kill(10);
        List<UUID> slow = stage(3);
        var started = new ConcurrentLinkedQueue<UUID>();
        var finish = new CountDownLatch(1);
        Handler<Integer> handler = message -> {
            started.add(message.id());
            if (!message.replayed()) {
                finish.await();
            }
        };
        start(outbox, RouteOptions.DEFAULT, handler);
        await().until(() -> started.size() == 3);
        start(outbox, RouteOptions.DEFAULT, handler);

        var replays = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> admin.replay(Selection.deadLetters(), Replay.DEFAULT)
                                .messages(),
                        work -> new Thread(work).start()))
                .limit(2)
                .toList();

        assertThat(replays.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(10);
        awaitCount("completed", 10);
        assertThat(count("processing")).isEqualTo(3);
        finish.countDown();
        awaitCount("completed", 13);
        assertThat(started).hasSize(13).containsAll(dead).containsAll(slow);
    }

    @Test
    void selectionsAndPagesWorkUpToTheirLimitsAndAreRefusedPastThem() {
        var ids = new ArrayList<>(kill(2));
        range(2, 100_000).forEach(n -> ids.add(new UUID(0, n)));
        Selection most = Selection.deadLetters().withIds(ids);

        assertThat(admin.dead(most, null, Admin.LONGEST_LIST).messages()).hasSize(2);
        assertThat(admin.replay(most, Replay.DEFAULT).skipped()).hasSize(99_998);
        assertThat(count("pending")).isEqualTo(2);

        ids.add(UUID.randomUUID());
        assertThatThrownBy(() -> most.withIds(ids)).hasMessageContaining("100000");
        assertThatThrownBy(() -> admin.dead(most, null, Admin.LONGEST_LIST + 1)).hasMessageContaining("10000");
        assertThatThrownBy(() -> most.between(null, Instant.MAX)).hasMessageContaining("years 1 to 9999");
        assertThatThrownBy(() -> admin.hasten("num*")).hasMessageContaining("pattern");
    }

    @Test
    void relayPrunesOnlyItsOwnQueuesAndNoSoonerThanOthersThatServeThem() {
        outbox.migrate();
        stage(Stream.of("mine.a", "mine.b", "mine.shared", "theirs")
                .map(name -> OutboxQueue.of(name, Integer.class).message(1))
                .toList());
        outbox.relay().route(OutboxQueue.raw("*"), message -> {}).drain();
        Relay patient = db.closing(outbox.relay()
                .retention(HOUR)
                .route(OutboxQueue.raw("*.shared"), message -> {})
                .start());
        await().until(() -> !admin.status().relays().isEmpty());
        Supplier<List<Object>> kept = () -> db.column("select queue from " + messages() + " order by 1");

        db.closing(outbox.relay()
                .retention(Duration.ofMillis(20))
                .route(OutboxQueue.raw("mine.*"), message -> {})
                .start());

        await().until(() -> kept.get().size() <= 2);
        assertThat(admin.pruneServed(List.of("mine.*"), Duration.ZERO, null)).isZero();
        assertThat(kept.get()).containsExactly("mine.shared", "theirs");
        patient.close();
        await().untilAsserted(() -> assertThat(kept.get()).containsExactly("theirs"));
        assertThat(admin.prune(Duration.ZERO, null)).isOne();
    }

    @Test
    void replayAsNewStagesACopyAndGivesTheDeadLetterUp() {
        UUID id = kill(1).get(0);
        List<UUID> copies = admin.replay(Selection.deadLetters(), Replay.DEFAULT.asNew(true))
                .copies();

        assertThat(copies).hasSize(1).doesNotContain(id);
        assertThat(drain()).extracting(Message::id).isEqualTo(copies);
        assertThat(admin.status().dead()).isZero();
        admin.replay(Selection.sentMessages(), Replay.DEFAULT.asNew(true));
        assertThat(drain()).extracting(Message::payload).containsExactly(0);
        assertThat(count("completed")).isEqualTo(2);
    }

    @Test
    void discardTakesOnlyDeadLetters() {
        kill(2);
        UUID waiting = stage(1).get(0);

        assertThat(admin.discard(Selection.deadLetters().withId(waiting)).skipped())
                .containsKey(waiting);
        assertThat(admin.discard(Selection.deadLetters()).messages()).isEqualTo(2);
        assertThat(admin.status().dead()).isZero();
        assertThat(drain()).extracting(Message::id).containsExactly(waiting);
    }

    @Test
    void pruneArchivesAndDeletesOnlyWhatWasSent() {
        kill(1);
        List<UUID> sent = stage(3);
        drain();
        stage(1);
        var archived = new ArrayList<Message<byte[]>>();

        assertThat(admin.prune(HOUR, null)).isZero();
        assertThatThrownBy(() -> admin.prune(Duration.ZERO, batch -> {
                    throw new IOException("full");
                }))
                .hasMessageContaining("full");
        assertThat(admin.prune(Duration.ZERO, archived::addAll)).isEqualTo(3);
        assertThat(archived).extracting(Message::id).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(db.column("select status::text from " + messages())).containsExactlyInAnyOrder("failed", "pending");
    }

    @Test
    void anArchivedQueueIsPrunedOnlyWithAnArchiver() {
        outbox.migrate();
        stage(2);
        outbox.relay()
                .route(OutboxQueue.raw("num*"), message -> {})
                .archiver(batch -> {})
                .drain();

        assertThat(admin.prune(Duration.ZERO, null)).isZero();
        assertThat(admin.pruneServed(List.of("numbers"), Duration.ZERO, null)).isZero();

        assertThat(admin.stopArchiving("num*")).isTrue();
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(2);
    }

    @Test
    void eraseRemovesMessagesInAnyState() {
        kill(1);
        stage(1);
        drain();
        List<UUID> waiting = stage(2);
        stage(List.of(OutboxQueue.of("other", Integer.class).message(1)));

        assertThat(admin.erase(Erasure.ofIds(waiting.subList(0, 1)))).isOne();
        assertThat(admin.erase(Erasure.ofQueue("numbers"), true, done -> {})).isEqualTo(3);
        assertThat(admin.erase(Erasure.ofQueue("numbers"))).isEqualTo(3);

        assertThat(db.column("select queue from " + messages())).containsExactly("other");
    }

    @Test
    void lagCountsWaitingClaimedAndRetryingMessagesButNoDeadLetter() {
        kill(1);
        assertThat(admin.status().lag()).isZero();
        stage(2);
        await().until(() -> admin.status().lag().toMillis() > 300);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        assertThat(admin.status().lag()).isGreaterThan(Duration.ofMillis(300));
        claims.settle(List.of(new Settlement(claim, List.of(claim.items().get(1)), List.of(failed(claim, 0, HOUR)))));

        Status.QueueStatus queue = admin.status().queue(NUMBERS.name()).orElseThrow();
        assertThat(queue.lag()).isGreaterThan(Duration.ofMillis(300));
        assertThat(List.of(queue.backlog(), queue.dead(), queue.sentLastMinute()))
                .containsOnly(1L);
    }

    @Test
    void pausedQueueWaitsUntilItIsResumed() {
        outbox.migrate();
        stage(1);
        admin.pause(NUMBERS.name());
        assertThat(drain()).isEmpty();
        admin.resume(NUMBERS.name());
        assertThat(drain()).hasSize(1);
    }
}
