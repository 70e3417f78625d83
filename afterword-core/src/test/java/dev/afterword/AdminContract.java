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
import dev.afterword.admin.Search;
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

    @Test
    void aDeliveredMessageShowsNoEarlierError() {
        UUID id = stage(1).get(0);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(claim, List.of(), List.of(failed(claim, 0, HOUR)))));
        assertThat(stored(id).lastStatusCode()).isEqualTo(503);
        admin.hasten(null);
        drain();

        assertThat(stored(id).lastStatusCode()).isNull();
        assertThat(stored(id).error()).isNull();
        assertThat(db.column("select error_message from " + messages())).containsOnlyNulls();
    }

    @Test
    void cancelTakesOnlyWaitingMessages() {
        UUID dead = kill(1).get(0);
        UUID claimed = stage(1).get(0);
        claimOne(claims(HOUR));
        List<UUID> waiting = stage(3);
        Selection all = Selection.waitingMessages().inQueue(NUMBERS.name());

        assertThat(admin.cancel(all, true, done -> {}).messages()).isEqualTo(3);
        assertThat(admin.cancel(all.between(null, Instant.EPOCH)).messages()).isZero();
        assertThat(admin.cancel(all.withIds(List.of(dead, claimed, waiting.get(0))))
                        .skipped())
                .containsOnlyKeys(dead, claimed);
        assertThat(admin.cancel(all).messages()).isEqualTo(2);
        assertThat(drain()).isEmpty();
    }

    @Test
    void searchFindsTextInAnyStateNewestFirstAndGoesOnFromPageToPage() {
        var orders = OutboxQueue.of(NUMBERS.name(), String.class);
        UUID dead = stage(List.of(orders.message("Order 1042 of \"Müller\""))).get(0);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(claim, List.of(), List.of(failed(claim, 0, null)))));
        UUID sent = stage(List.of(NUMBERS.message(1042), NUMBERS.message(7))).get(0);
        drain();
        UUID waiting = stage(List.of(OutboxQueue.of("other", String.class).message("ORDER 1042")))
                .get(0);

        assertThat(found(Search.forText("1042"))).containsExactly(waiting, sent, dead);
        assertThat(found(Search.forText("order 1042"))).containsExactly(waiting, dead);
        assertThat(found(Search.forText("\"Müller\""))).containsExactly(dead);
        assertThat(found(Search.forText("10%2"))).isEmpty();
        assertThat(found(Search.forText(sent.toString().substring(24)))).containsExactly(sent);
        assertThat(found(Search.forText("1042").inQueue("other"))).containsExactly(waiting);
        assertThat(found(Search.ALL.inState(StoredMessage.State.FAILED))).containsExactly(dead);
        assertThat(found(Search.ALL.inQueue(NUMBERS.name()).inState(StoredMessage.State.COMPLETED)))
                .hasSize(2);
        assertThat(found(Search.ALL.since(stored(waiting).stagedAt()))).containsExactly(waiting);
        assertThat(admin.search(Search.ALL, null, 1).matches().get(0).preview()).isEqualTo("\"ORDER 1042\"");
    }

    @Test
    void theDoctorProvesThePathAndLeavesNothingForAPatternRoute() {
        var received = new ConcurrentLinkedQueue<Message<byte[]>>();
        db.closing(outbox.relay().route(OutboxQueue.raw("*"), received::add).start());

        assertThat(admin.doctor())
                .filteredOn(finding -> finding.check().equals("delivery"))
                .singleElement()
                .matches(finding -> finding.level() == Admin.Finding.Level.OK
                        && finding.text().contains("was staged"));

        assertThat(db.count("select count(*) from " + messages())).isZero();
        UUID real = stage(1).get(0);
        awaitCount("completed", 1);
        assertThat(received).extracting(Message::id).containsExactly(real);
        assertThat(admin.status().queues()).extracting(Status.QueueStatus::name).containsExactly(NUMBERS.name());
    }

    private List<UUID> found(Search search) {
        var ids = new ArrayList<UUID>();
        String next = null;
        do {
            Search.Page page = admin.search(search, next, 1);
            page.matches().forEach(match -> ids.add(match.message().id()));
            next = page.next();
        } while (next != null);
        return ids;
    }
}
