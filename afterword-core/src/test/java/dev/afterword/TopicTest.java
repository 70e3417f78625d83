package dev.afterword;

import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A published message is stored once, and reaches each queue that had subscribed to it, once. */
class TopicTest {
    private static final Topic<Integer> PAID = Topic.of("order.paid", Integer.class);
    private static final Topic<Integer> SHIPPED = Topic.of("order.shipped", Integer.class);
    private static final OutboxQueue<Integer> ANY = OutboxQueue.of("*", Integer.class);

    @RegisterExtension
    final Fixture f = new Fixture();

    private final Map<String, Collection<Message<Integer>>> received = new ConcurrentHashMap<>();

    @Test
    void eachSubscriberGetsTheOneStoredMessage() {
        subscribe("email", "order.*");
        subscribe("audit", "*");
        subscribe("billing", "invoice.*");

        UUID id = f.stage(PAID.message(1).withTenant("acme").withKey("order-1"));
        drain();

        assertThat(received).containsOnlyKeys("email", "audit");
        assertThat(received.values())
                .allSatisfy(messages -> assertThat(messages)
                        .singleElement()
                        .extracting(Message::id, Message::topic, Message::tenant, Message::key)
                        .containsExactly(id, "order.paid", "acme", "order-1"));
        assertThat(f.db.count("select count(*) from afterword.retained")).isOne();
    }

    @Test
    void twoMatchingPatternsDeliverOnce() {
        subscribe("email", "order.*");
        subscribe("email", "*.paid");

        f.stage(100, PAID::message);
        drain();

        assertThat(numbers("email")).containsExactlyInAnyOrderElementsOf(range(0, 100));
    }

    @Test
    void underscoreInAPatternIsPlainText() {
        subscribe("exact", "order_paid");

        f.stage(PAID.message(1));
        f.stage(Topic.of("order_paid", Integer.class).message(2));
        drain();

        assertThat(numbers("exact")).containsExactly(2);
    }

    @Test
    void subscriptionCoversWhatWasPublishedWhileItStoodThoughNoRelayRan() {
        f.stage(PAID.message(1));
        assertThat(subscribe("email", "order.*")).isTrue();
        assertThat(subscribe("email", "order.*")).isFalse();
        f.stage(PAID.message(2));
        assertThat(f.outbox.unsubscribe(Subscription.of("email", "order.*"))).isTrue();
        assertThat(f.outbox.unsubscribe(Subscription.of("email", "order.*"))).isFalse();
        f.stage(PAID.message(3));

        drain();
        drain();

        assertThat(numbers("email")).containsExactly(2);
        assertThat(f.db.count("select count(*) from afterword.subscription")).isZero();
    }

    @Test
    void subscriptionOfATenantGetsNoOthers() {
        f.outbox.subscribe(Subscription.of("acme", "*").withTenant("acme"));
        subscribe("all", "*");

        f.stage(PAID.message(1).withTenant("acme"));
        f.stage(PAID.message(2).withTenant("globex"));
        f.stage(PAID.message(3));
        drain();

        assertThat(numbers("acme")).containsExactly(1);
        assertThat(numbers("all")).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void deadLetterOfOneSubscriberTouchesNoOther() {
        subscribe("broken", "*");
        subscribe("healthy", "*");
        f.stage(3, n -> PAID.message(n).withKey("order-1"));

        Relay.Drained drained = f.outbox
                .relay()
                .route(OutboxQueue.of("broken", Integer.class), message -> {
                    throw new RejectedException("no");
                })
                .route(ANY, this::record)
                .drain();

        assertThat(drained.dead()).isOne();
        assertThat(numbers("healthy")).containsExactly(0, 1, 2);
    }

    @Test
    void keyStaysInOrderAcrossTopicsTenantsAndStagedMessages() {
        subscribe("orders", "order.*");
        var orders = OutboxQueue.of("orders", Integer.class);
        var random = new Random(1);

        f.stage(
                3000,
                n -> (switch (random.nextInt(3)) {
                            case 0 -> PAID.message(n);
                            case 1 -> SHIPPED.message(n).withTenant("t" + n % 7);
                            default -> orders.message(n);
                        })
                        .withKey("k" + n % 20));
        drain();

        assertInOrderOfKeys("orders", range(0, 3000));
    }

    @Test
    void delayAndDedupeKeyHoldForATopic() {
        subscribe("email", "*");
        subscribe("audit", "*");

        UUID first = f.stage(PAID.message(1).withDedupeKey("paid-1"));
        UUID repeat = f.stage(PAID.message(2).withDedupeKey("paid-1"));
        f.stage(OutboxQueue.of("order.paid", Integer.class).message(3).withDedupeKey("paid-1"));
        f.stage(PAID.message(4).withDelay(Duration.ofDays(1)));
        drain();

        assertThat(repeat).isEqualTo(first);
        assertThat(numbers("email")).containsExactly(1);
        assertThat(numbers("order.paid")).containsExactly(3);
    }

    @Test
    void sinceCatchesUpFromThatTimeWithWhatHadNoSubscriber() {
        f.stage(PAID.message(1));
        Instant since = now();
        f.stage(PAID.message(2));
        f.stage(Topic.of("other", Integer.class).message(3));
        drain();
        assertThat(unmatched()).isEqualTo(3);

        f.outbox.subscribe(Subscription.of("audit", "order.*").withSince(since));
        f.stage(PAID.message(4));
        drain();

        assertThat(numbers("audit")).containsExactlyInAnyOrder(2, 4);
        assertThat(unmatched()).isEqualTo(2);
    }

    @Test
    void catchingUpRepeatsNothingThatTheQueueHad() {
        Instant start = now();
        f.stage(PAID.message(1));
        subscribe("audit", "order.paid");
        f.stage(PAID.message(2));
        f.stage(SHIPPED.message(3));
        drain();

        f.outbox.subscribe(Subscription.of("audit", "order.paid").withSince(start));
        f.outbox.subscribe(Subscription.of("audit", "order.*").withSince(start));
        drain();

        assertThat(numbers("audit")).containsExactlyInAnyOrder(1, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void catchingUpLeavesNoGapAndKeepsOrderWhileWritersGoOn(long seed) throws SQLException {
        Instant start = now();
        var random = new Random(seed);
        f.stage(20_000, n -> PAID.message(n).withKey("k" + n % 50));
        Connection slow = f.db.begin();
        f.outbox.publish(slow, PAID.message(-1).withKey("slow"));
        f.start(f.outbox.relay().route(ANY, this::record));
        Connection subscriber = f.db.begin();

        int next = 20_000;
        for (int step = 0; step < 60; step++) {
            if (step == 10) {
                f.outbox.subscribe(
                        subscriber, Subscription.of("audit", "order.*").withSince(start));
            } else if (step == 20) {
                subscriber.commit();
            }
            int from = next;
            next += f.stage(1 + random.nextInt(30), n -> PAID.message(from + n).withKey("k" + (from + n) % 50))
                    .size();
        }
        slow.commit();

        List<Integer> all = range(-1, next);
        await().until(() -> numbers("audit").size() >= all.size());
        assertInOrderOfKeys("audit", all);
    }

    @Test
    void sqlPublishesAndSubscribes() {
        f.db.execute("select afterword.subscribe('email', 'order.*')");
        f.db.execute("select afterword.publish('order.paid', '1', key => 'order-42', tenant => 'acme')");
        f.db.execute("select afterword.publish('order.paid', to_json(n)) from generate_series(2, 3) n");
        f.db.execute("select afterword.subscribe('audit', 'order.*', since => now() - interval '1 day')");
        f.db.execute("select afterword.unsubscribe('email', 'order.*')");
        drain();

        assertThat(numbers("email")).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(numbers("audit")).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void rollbackUndoesASubscription() throws SQLException {
        Connection tx = f.db.begin();
        f.outbox.subscribe(tx, Subscription.of("email", "*"));
        tx.rollback();

        f.stage(PAID.message(1));
        drain();

        assertThat(received).isEmpty();
    }

    @Test
    void badNamesAreRefusedByName() {
        assertThatThrownBy(() -> Subscription.of("email", "order paid")).hasMessageContaining("'order paid'");
        assertThatThrownBy(() -> Subscription.of("partner.*", "order.*")).hasMessageContaining("pattern");
        assertThatThrownBy(() -> Topic.raw("order.*")).hasMessageContaining("pattern");
        assertThatThrownBy(() -> f.db.execute("select afterword.subscribe('email', 'order%')"))
                .hasMessageContaining("topic or pattern \"order%\" is not valid");
        assertThatThrownBy(() -> f.db.execute("select afterword.subscribe('email', null)"))
                .hasMessageContaining("is null");
        assertThatThrownBy(() -> f.db.execute("select afterword.publish('order.*', '{}')"))
                .hasMessageContaining("topic \"order.*\" is not valid");
    }

    @Test
    void tableOfYourOwnRefusesTopicsByName() throws SQLException {
        Outbox own = Outbox.builder(f.db.dataSource()).table("outbox_jobs").build();
        Connection tx = f.db.begin();

        assertThatThrownBy(() -> own.publish(tx, PAID, 1)).hasMessageContaining("no place for topics");
        assertThatThrownBy(() -> own.subscribe(Subscription.of("a", "*"))).hasMessageContaining("no place for topics");
        assertThat(TestDatabase.execute(tx, "select 1")).containsExactly(1);
    }

    private boolean subscribe(String queue, String pattern) {
        return f.outbox.subscribe(Subscription.of(queue, pattern));
    }

    private void drain() {
        f.outbox.relay().route(ANY, this::record).drain();
    }

    private void record(Message<Integer> message) {
        received.computeIfAbsent(message.queue(), queue -> new ConcurrentLinkedQueue<>())
                .add(message);
    }

    private List<Integer> numbers(String queue) {
        return received.getOrDefault(queue, List.of()).stream()
                .map(Message::payload)
                .toList();
    }

    private void assertInOrderOfKeys(String queue, List<Integer> expected) {
        assertThat(numbers(queue).stream().sorted().toList()).isEqualTo(expected);
        var byKey = new ConcurrentHashMap<String, List<Integer>>();
        received.get(queue)
                .forEach(m ->
                        byKey.computeIfAbsent(m.key(), key -> new ArrayList<>()).add(m.payload()));
        assertThat(byKey.values()).allSatisfy(numbers -> assertThat(numbers).isSorted());
    }

    private long unmatched() {
        return f.db.count("select sum(size) from afterword.receipt where queue = ''");
    }

    private Instant now() {
        return ((Timestamp) f.db.column("select clock_timestamp()").get(0)).toInstant();
    }
}
