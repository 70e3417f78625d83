package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.AdminFixture.SENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What operators see and do belongs to the pair of message and subscriber. */
class TopicAdminTest {
    private static final Topic<Integer> PAID = Topic.of("order.paid", Integer.class);

    @RegisterExtension
    final Fixture f = new Fixture();

    final Admin admin = f.outbox.admin();

    @BeforeEach
    void subscribe() {
        f.outbox.subscribe(Subscription.of("audit", "order.*"));
        f.outbox.subscribe(Subscription.of("audit", "order.paid"));
        f.outbox.subscribe(Subscription.of("email", "order.paid"));
    }

    private List<Message<Integer>> drain(String queue) {
        var received = new CopyOnWriteArrayList<Message<Integer>>();
        f.outbox
                .relay()
                .route(OutboxQueue.of(queue, Integer.class), received::add)
                .drain();
        return received;
    }

    private void reject(String queue) {
        Handler<Integer> handler = message -> {
            throw new RejectedException("refused by " + queue);
        };
        f.outbox.relay().route(OutboxQueue.of(queue, Integer.class), handler).drain();
    }

    private List<Object> fates(UUID id) {
        return f.db.column(
                "select concat_ws(' ', queue, status, error_message) from afterword.messages where id = ? order by queue",
                id);
    }

    private long backlog(String queue) {
        return admin.status().queue(queue).orElseThrow().backlog();
    }

    @Test
    void theViewAndStatusAreTheSameBeforeAndAfterSealing() {
        f.outbox.subscribe(Subscription.of("acme", "order.*").withTenant("acme"));
        UUID paid = f.stage(PAID.message(1));
        UUID ofAcme = f.stage(PAID.message(2).withTenant("acme"));
        UUID misspelt = f.stage(Topic.of("ordr.paid", Integer.class).message(3));
        f.outbox.subscribe(Subscription.of("late", "order.paid"));

        for (int pass = 0; pass < 2; pass++) {
            assertThat(fates(paid)).containsExactly("audit pending", "email pending");
            assertThat(fates(ofAcme)).hasSize(3);
            assertThat(fates(misspelt)).containsExactly("unrouted");
            Status status = admin.status();
            assertThat(status.queues())
                    .extracting(
                            Status.QueueStatus::name,
                            Status.QueueStatus::backlog,
                            queue -> queue.lag().isZero())
                    .containsExactly(
                            tuple("acme", 1L, false),
                            tuple("audit", 2L, false),
                            tuple("email", 2L, false),
                            tuple("late", 0L, true));
            assertThat(status.unrouted()).isEqualTo(Map.of("ordr.paid", 1L));
            assertThat(status.subscribers())
                    .hasSize(5)
                    .contains(new Status.Subscriber("acme", "order.*", "acme", false));
            assertThat(admin.show(misspelt).orElseThrow().why()).contains("no subscriber");
            assertThat(drain("late")).isEmpty();
        }
    }

    @Test
    void aSubscriberThatIsCatchingUpShowsItsBacklog() {
        UUID id = f.stage(PAID.message(1));
        drain("audit");
        f.outbox.subscribe(Subscription.of("late", "order.*").withSince(Instant.EPOCH));
        f.stage(PAID.message(2));

        assertThat(backlog("late")).isEqualTo(2);
        assertThat(fates(id)).containsExactly("audit completed", "email pending", "late pending");
    }

    @Test
    void replayDiscardAndCancelReachOnlyTheSubscriberThatIsNamed() {
        f.outbox.subscribe(Subscription.of("print", "order.paid"));
        UUID id = f.stage(PAID.message(1).withKey("k"));
        reject("audit");
        reject("email");
        assertThat(admin.dead(DEAD, null, 9).messages())
                .extracting(StoredMessage::queue)
                .containsExactly("email", "audit");

        admin.discard(DEAD.withId(id).inQueue("audit"));
        admin.replay(DEAD.inQueue("email"), Replay.DEFAULT);
        assertThat(drain("email")).hasSize(1);
        assertThat(admin.cancel(Selection.waitingMessages().withId(id)).messages())
                .isOne();

        assertThat(fates(id))
                .satisfiesExactly(
                        fate -> assertThat(fate).asString().contains("audit discarded", "refused by audit"),
                        fate -> assertThat(fate).isEqualTo("email completed"),
                        fate -> assertThat(fate).isEqualTo("print cancelled"));
        assertThat(admin.showAll(id)).extracting(fate -> fate.failures().size()).containsExactly(1, 1, 0);
        assertThat(admin.replay(SENT, Replay.DEFAULT).messages()).isOne();
        assertThat(List.of(backlog("audit"), backlog("email"), backlog("print")))
                .containsExactly(0L, 1L, 0L);
    }

    @Test
    void aCopyGoesToOneSubscriberWithItsTopicAndTenant() {
        f.stage(PAID.message(1).withTenant("acme"));
        drain("audit");
        drain("email");

        UUID copy = admin.replay(SENT.inQueue("email"), Replay.DEFAULT.asNew(true))
                .copies()
                .get(0);
        f.outbox.subscribe(Subscription.of("late", "order.*").withSince(Instant.EPOCH));

        assertThat(drain("audit")).isEmpty();
        assertThat(drain("late")).hasSize(1);
        assertThat(drain("email"))
                .extracting(Message::id, Message::topic, Message::tenant)
                .containsExactly(tuple(copy, "order.paid", "acme"));
    }

    @Test
    void aPublishedDedupeKeyIsFreedOnceEverySubscriberHasGivenUp() {
        Draft invoice = PAID.message(1).withDedupeKey("invoice-7");
        UUID first = f.stage(invoice);
        reject("audit");
        reject("email");

        admin.discard(DEAD.inQueue("audit"));
        assertThat(f.stage(invoice)).isEqualTo(first);
        admin.discard(DEAD);
        assertThat(f.stage(invoice)).isNotEqualTo(first);
    }

    @Test
    void everyFilterSelectsByTenant() {
        f.stage(6, n -> PAID.message(n).withTenant(n % 3 == 0 ? "acme" : "other"));
        reject("audit");
        drain("email");

        assertThat(admin.dead(DEAD.ofTenant("acme"), null, 9).messages())
                .extracting(StoredMessage::tenant)
                .containsExactly("acme", "acme");
        assertThat(admin.search(Search.forText("ACME"), null, 9).matches()).hasSize(4);
        assertThat(admin.discard(DEAD.ofTenant("acme")).messages()).isEqualTo(2);
        assertThat(admin.replay(SENT.ofTenant("other"), Replay.DEFAULT).messages())
                .isEqualTo(4);
        assertThat(admin.cancel(Selection.waitingMessages().ofTenant("acme")).messages())
                .isZero();
        assertThat(drain("email")).extracting(Message::payload).containsExactlyInAnyOrder(1, 2, 4, 5);
        assertThat(admin.status().dead()).isEqualTo(4);
    }

    @Test
    void aReplacedMessageIsCancelledAndUncountedWithNoRelayRunning() {
        Draft reminder = PAID.message(1).withReplaceKey("r").withDelay(Duration.ofDays(3));
        UUID sealed = f.stage(reminder);
        drain("email");
        UUID unsealed = f.stage(reminder);
        f.stage(reminder);

        assertThat(List.of(fates(sealed), fates(unsealed))).containsOnly(List.of("audit cancelled", "email cancelled"));
        assertThat(admin.status().queues())
                .extracting(Status.QueueStatus::delayed)
                .containsExactly(1L, 1L);
        assertThat(admin.search(Search.ALL.inState(StoredMessage.State.CANCELLED), null, 9)
                        .matches())
                .hasSize(4);
    }

    @Test
    void searchReadsKeysHeadersAndBinaryPayloadsAcrossSegments() {
        UUID old = f.stage(PAID.message(1).withHeader("note", "Needle"));
        f.db.execute("select setval('afterword.log_seq', 1::bigint << 36)");
        UUID binary = f.stage(OutboxQueue.raw("files")
                .message(new byte[] {0, -1, 'n', 'e', 'e', 'd', 'l', 'E'})
                .withContentType("a/b"));
        UUID keyed = f.stage(Fixture.NUMBERS.message(1).withDedupeKey("a-needle"));

        Search.Page first = admin.search(Search.forText("needle"), null, 2);
        Search.Page second = admin.search(Search.forText("needle"), first.next(), 2);

        assertThat(first.matches()).extracting(match -> match.message().id()).containsExactly(keyed, binary);
        assertThat(first.reached()).isNotNull();
        assertThat(second.matches()).extracting(match -> match.message().id()).containsExactly(old, old);
        assertThat(second.next()).isNull();
    }
}
