package dev.afterword.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.Inbox;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.RetryAfterException;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Topic;
import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OutboxKitTest {
    record Paid(long orderId) {}

    private static final OutboxQueue<Paid> PAID = OutboxQueue.of("order.paid", Paid.class);

    @RegisterExtension
    static final OutboxKit KIT = OutboxKit.embedded();

    private final List<Long> seen = new CopyOnWriteArrayList<>();

    private static void stage(Draft... drafts) {
        KIT.outbox().inTransaction(tx -> KIT.outbox().stageAll(tx, List.of(drafts)));
    }

    private void record(Message<Paid> message) {
        seen.add(message.payload().orderId());
    }

    @RepeatedTest(2)
    void eachTestBeginsWithAnEmptyOutboxAndInbox() {
        KIT.assertNothingStaged();
        assertThat(KIT.inbox().once("consumer", "event", tx -> {})).isTrue();
        stage(PAID.message(new Paid(1)).withDedupeKey("one"));
        KIT.assertStaged(PAID, new Paid(1));
    }

    @Test
    void showsWhatWasStagedWithItsOptions() {
        stage(
                PAID.message(new Paid(2)).withKey("k").withHeader("tenant", "acme"),
                PAID.message(new Paid(1)).withPriority(5).withDelay(Duration.ofHours(1)));

        List<Staged<Paid>> staged = KIT.staged(PAID);
        assertThat(staged).extracting(Staged::payload).containsExactly(new Paid(2), new Paid(1));
        assertThat(staged.get(0).key()).isEqualTo("k");
        assertThat(staged.get(0).headers()).isEqualTo(Map.of("tenant", "acme"));
        assertThat(staged.get(1).priority()).isEqualTo(5);
        assertThat(staged.get(1).deliverAt()).isAfter(Instant.now().plusSeconds(3000));
        assertThatThrownBy(() -> KIT.assertStaged(PAID, new Paid(1), new Paid(2)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("order.paid");
        assertThatThrownBy(KIT::assertNothingStaged).hasMessageContaining("order.paid");
    }

    @Test
    void showsWhatWasPublishedOnceAndDeliversItToEachSubscriber() {
        var topic = Topic.of("order.paid", Paid.class);
        stage(topic.message(new Paid(1)).withTenant("acme"));
        assertThatThrownBy(KIT::assertNothingStaged).hasMessageContaining("order.paid");

        for (String queue : List.of("mail", "ledger")) {
            KIT.route(Route.to(OutboxQueue.of(queue, Paid.class), this::record).subscribedTo("order.*"));
        }
        stage(topic.message(new Paid(2)));

        KIT.assertPublished(topic, new Paid(1), new Paid(2));
        assertThat(KIT.published(topic)).extracting(Published::tenant).containsExactly("acme", null);
        assertThatThrownBy(() -> KIT.assertPublished(topic, new Paid(2)))
                .hasMessageContaining("published to order.paid");
        assertThat(KIT.deliverDue().delivered()).isEqualTo(2);
        assertThat(seen).containsExactly(2L, 2L);
    }

    @Test
    void comparesRawPayloadsByTheirBytes() {
        var raw = OutboxQueue.raw("raw");
        stage(raw.message(new byte[] {-1, 0}).withContentType("application/octet-stream"));

        KIT.assertStaged(raw, new byte[] {-1, 0});
        assertThatThrownBy(() -> KIT.assertStaged(raw, new byte[] {-2, 0})).isInstanceOf(AssertionError.class);
    }

    @Test
    void deliversDelaysAndRetriesWithoutWaitingForThem() {
        KIT.route(PAID, message -> {
            if (message.attempt() < 3) {
                throw new RetryAfterException(Duration.ofHours(1), "Later");
            }
            record(message);
        });
        stage(PAID.message(new Paid(1)).withDelay(Duration.ofDays(30)));

        assertThat(KIT.deliverDue()).isEqualTo(new Relay.Drained(0, 0, 0));
        assertThat(KIT.deliverNext()).isEqualTo(new Relay.Drained(0, 1, 0));
        assertThat(KIT.deliverAll()).isEqualTo(new Relay.Drained(1, 1, 0));
        assertThat(seen).containsExactly(1L);
    }

    @Test
    void keepsAKeysOrderThroughRetriesAndLeavesOtherQueuesAlone() {
        KIT.route(PAID, message -> {
            if (message.attempt() == 1) {
                throw new IOException("Not yet");
            }
            record(message);
        });
        var other = OutboxQueue.of("other", Paid.class);
        stage(
                PAID.message(new Paid(1)).withKey("k"),
                PAID.message(new Paid(2)).withKey("k"),
                other.message(new Paid(3)));

        KIT.deliverAll();

        assertThat(seen).containsExactly(1L, 2L);
        assertThat(KIT.staged(other)).extracting(Staged::status).containsExactly(StoredMessage.State.PENDING);
    }

    @Test
    void deliversEverythingUnderARateLimit() {
        KIT.route(Route.to(PAID, this::record).with(RouteOptions.DEFAULT.withRate(RateLimit.perSecond(10))));
        stage(LongStream.range(0, 25).mapToObj(id -> PAID.message(new Paid(id))).toArray(Draft[]::new));

        assertThat(KIT.deliverAll().delivered()).isEqualTo(25);
    }

    @Test
    void saysSoWhenADestinationCannotBeReached() {
        Destination down = () -> batch -> batch.forEach(each -> each.complete(Outcome.unreachable("Refused")));
        KIT.route(Route.to(PAID, down));
        stage(PAID.message(new Paid(1)), PAID.message(new Paid(2)));

        assertThatThrownBy(KIT::deliverAll).hasMessage("The destination of order.paid cannot be reached: Refused");
    }

    @Test
    void refusesToRaceWithARunningRelay() {
        try (Relay relay = KIT.outbox().relay().route(PAID, this::record).start()) {
            await().until(() -> !KIT.outbox().admin().status().relays().isEmpty());
            assertThatThrownBy(KIT::deliverAll).hasMessageContaining("afterword.relay.enabled=false");
        }
    }

    @Nested
    class OnTheUsersDatabase {
        @RegisterExtension
        final TestDatabase database = new TestDatabase();

        @Test
        void leavesRealMessagesAloneAndWorksBesideThem() {
            Outbox real = Outbox.on(database.dataSource());
            real.migrate();
            real.inTransaction(tx -> real.stage(tx, PAID, new Paid(1)));

            assertThatThrownBy(() -> OutboxKit.on(database.dataSource()).beforeEach(null))
                    .hasMessageContaining("no test staged");

            OutboxKit kit = OutboxKit.on(database.dataSource()).schema("tests").route(PAID, message -> {});
            kit.beforeEach(null);
            kit.outbox().inTransaction(tx -> kit.outbox().stage(tx, PAID, new Paid(2)));
            assertThat(kit.deliverAll().delivered()).isEqualTo(1);
            kit.beforeEach(null);
            kit.assertNothingStaged();
            assertThat(database.column("select status from afterword.messages")).containsExactly("pending");
        }

        @Test
        void leavesARealInboxAlone() {
            Inbox real = Inbox.on(database.dataSource());
            real.migrate();
            real.once("consumer", "event", tx -> {});

            assertThatThrownBy(() -> OutboxKit.on(database.dataSource()).beforeEach(null))
                    .hasMessageContaining("no test staged");
            assertThat(real.once("consumer", "event", tx -> {})).isFalse();
        }

        @Test
        void emptiesAnOwnTableOnlyOfWhatTestsStaged() {
            database.execute(OutboxJobs.CREATE);
            OutboxKit.on(database.dataSource()).beforeEach(null);
            OutboxKit kit = OutboxKit.on(database.dataSource()).table(OutboxJobs.NAME);
            Runnable stage = () -> kit.outbox().inTransaction(tx -> kit.outbox().stage(tx, PAID, new Paid(1)));

            stage.run();
            assertThatThrownBy(() -> kit.beforeEach(null)).hasMessageContaining("no test staged");
            kit.assertStaged(PAID, new Paid(1));

            database.execute("delete from " + OutboxJobs.NAME);
            kit.beforeEach(null);
            stage.run();
            kit.beforeEach(null);
            kit.assertNothingStaged();
        }

        @Test
        void leavesASchemaWithTheUsersTablesAlone() {
            database.execute("create table orders (id bigint)");

            assertThatThrownBy(() ->
                            OutboxKit.on(database.dataSource()).schema("public").beforeEach(null))
                    .hasMessageContaining("your own tables");
            assertThat(database.count("select count(*) from orders")).isZero();
        }
    }
}
