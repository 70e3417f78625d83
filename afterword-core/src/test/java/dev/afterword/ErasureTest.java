package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Selection;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ErasureTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    /** Stages a message of the tenant acme, with the word "secret" in all its parts. */
    private UUID secret(int number, String options) {
        return (UUID) f.db.column("""
                        select afterword.stage('numbers', to_json(?::integer), tenant => 'acme', dedupe_key => 'secret-' || ?,
                            headers => '{"name": "secret"}'%s)
                        """.formatted(options), number, number).get(0);
    }

    private List<Object> tablesThatQuote(String text) {
        return f.db.column("""
                select tablename::text from pg_tables where schemaname = 'afterword' and query_to_xml(
                    format('select t::text from afterword.%I t', tablename), false, false, '')::text like '%' || ? || '%'
                """, text);
    }

    @Test
    void removesATenantsMessagesInEveryStateWithAllThatQuotesThem() {
        secret(0, "");
        UUID discarded = secret(1, "");
        secret(2, ", key => 'shared'");
        UUID held = a.keyed("shared", 10);
        secret(3, "");
        a.drain(
                RouteOptions.DEFAULT.withRetry(new RetryPolicy(2, Duration.ofHours(1), Duration.ofHours(1))),
                message -> {
                    switch (message.payload()) {
                        case 1, 2 -> throw new RejectedException("secret: refused");
                        case 3 -> throw new IllegalStateException("secret: later");
                        default -> {}
                    }
                });
        admin.discard(Selection.deadLetters().withId(discarded));
        secret(4, ", deliver_at => now() + interval '1 day', replace_key => 'secret-timer'");
        a.drain();
        f.db.execute("select afterword.cancel(?::uuid)", secret(5, ""));
        secret(6, "");
        UUID other = f.stage(NUMBERS.message(11));
        assertThat(tablesThatQuote("secret")).contains("log", "dedupe", "replaceable", "failure", "batch");

        assertThat(admin.erase(Erasure.ofTenant("acme"), true, done -> {})).isEqualTo(7);
        assertThat(admin.erase(Erasure.ofTenant("acme"))).isEqualTo(7);

        assertThat(tablesThatQuote("secret")).isEmpty();
        assertThat(a.drain()).extracting(Message::id).containsExactlyInAnyOrder(held, other);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(2);
        assertThat(f.db.count("select count(*) from afterword.batch")).isZero();
        assertThat(admin.actions(1).get(0))
                .extracting(Admin.Action::action, Admin.Action::target, Admin.Action::messages)
                .containsExactly("erase", "tenant acme", 7L);
    }

    @Test
    void aMessageInFlightLeavesNoErrorBehindAndItsNeighboursAreDeliveredOnce() throws InterruptedException {
        f.outbox.inTransaction(tx -> {
            f.outbox.stage(tx, NUMBERS.message(1).withKey("k"));
            f.outbox.stage(tx, NUMBERS.message(2).withKey("k"));
            f.outbox.stage(tx, NUMBERS.message(3).withKey("k"));
        });
        var started = new ConcurrentLinkedQueue<UUID>();
        var erased = new CountDownLatch(1);
        var delivered = new ConcurrentLinkedQueue<Integer>();
        f.start(RouteOptions.DEFAULT, message -> {
            if (message.payload() == 1) {
                started.add(message.id());
                erased.await();
                throw new RejectedException("secret");
            }
            delivered.add(message.payload());
        });
        await().until(() -> !started.isEmpty());

        assertThat(admin.erase(Erasure.ofIds(started))).isOne();
        erased.countDown();

        f.awaitCount("completed", 2);
        assertThat(delivered).containsExactly(2, 3);
        assertThat(tablesThatQuote("secret")).isEmpty();
    }

    @Test
    void reachesRowsThatArePrunedButStillOnDiskAndRowsThatWereCarried() {
        secret(1, ", key => 'secret-key'");
        a.drain();
        f.db.execute("select afterword.expire(array['numbers'], now(), 10)");
        secret(2, ", key => 'secret-key'");
        f.db.execute("select afterword.carry_survivors(0, 10)");
        assertThat(tablesThatQuote("secret")).contains("log", "log_carried");

        assertThat(admin.erase(Erasure.ofKey("secret-key"))).isOne();

        assertThat(tablesThatQuote("secret")).isEmpty();
        assertThat(f.db.count("select count(*) from afterword.garbage")).isZero();
    }

    @Test
    void byQueueAPublishedMessageLeavesOnlyThatSubscriber() {
        f.db.execute("select afterword.subscribe('numbers', 'order.*'), afterword.subscribe('audit', 'order.*')");
        f.db.execute("select afterword.publish('order.paid', '1'::json, key => 'secret')");

        assertThat(admin.erase(Erasure.ofQueue("audit"))).isOne();
        assertThat(f.db.column("select queue from afterword.messages")).containsExactly("numbers");

        assertThat(admin.erase(Erasure.ofKey("secret").inQueue("numbers"))).isOne();
        assertThat(tablesThatQuote("secret")).isEmpty();
    }

    @Test
    void worksInBatchesAndSparesOtherQueues() {
        OutboxQueue<Integer> doomed = OutboxQueue.of("doomed", Integer.class);
        f.stage(9000, number -> (number % 3 == 0 ? NUMBERS : doomed).message(number));
        var progress = new ConcurrentLinkedQueue<Long>();

        assertThat(admin.erase(Erasure.ofQueue("doomed"), false, progress::add)).isEqualTo(6000);

        assertThat(progress).hasSizeGreaterThan(5);
        assertThat(f.db.count("select count(*) from afterword.retained")).isEqualTo(3000);
        assertThat(a.drain()).hasSize(3000);
    }

    @Test
    void fromSql() {
        UUID id = secret(1, "");
        secret(2, "");
        a.kill(RouteOptions.DEFAULT, number -> true);

        assertThat(f.db.count("select afterword.erase(tenant => 'acme', dry_run => true)"))
                .isEqualTo(2);
        assertThat(f.db.count("select afterword.erase(id => ?::uuid)", id)).isOne();
        assertThat(f.db.count("select afterword.erase(tenant => 'acme', queue => 'numbers')"))
                .isOne();

        assertThat(tablesThatQuote("secret")).isEmpty();
        assertThat(admin.actions(5))
                .extracting(Admin.Action::target)
                .containsExactly("tenant acme, queue numbers", "message " + id);
    }

    @Test
    void sqlRefusesMoreThanRelaysShouldWaitFor() {
        f.stage(10_001, NUMBERS::message);

        assertThatThrownBy(() -> f.db.execute("select afterword.erase(queue => 'numbers')"))
                .hasMessageContainingAll("10001 messages match", "afterword erase");
    }

    @Test
    void refusesToEraseWithNoCondition() {
        assertThatThrownBy(() -> Erasure.ofIds(List.of())).hasMessageContaining("Say what to erase");
        assertThatThrownBy(() -> f.db.execute("select afterword.erase()")).hasMessageContaining("Say what to erase");
    }
}
