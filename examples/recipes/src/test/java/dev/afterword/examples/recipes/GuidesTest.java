package dev.afterword.examples.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.Route;
import dev.afterword.test.OutboxKit;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the code that the guides to payloads, timers and context show. */
class GuidesTest {
    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private static final OutboxQueue<Long> REMINDERS = OutboxQueue.of("reminders", Long.class);
    private static final OutboxQueue<String> REINDEX = OutboxQueue.of("reindex", String.class);

    @RegisterExtension
    final OutboxKit kit = OutboxKit.embedded();

    private final Outbox outbox = kit.outbox();
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    record Paid(long orderId, long amount) {}

    record PaidWithCurrency(
            long orderId, long amount, @Nullable String currency) {}

    record PaidInCents(long orderId, @JsonAlias("amount") long amountCents) {}

    @Test
    void newerRecordsReadAnOlderPayload() {
        outbox.inTransaction(tx -> outbox.stage(tx, OutboxQueue.of("paid", Paid.class), new Paid(1, 4999)));

        kit.assertStaged(OutboxQueue.of("paid", PaidWithCurrency.class), new PaidWithCurrency(1, 4999, null));
        kit.assertStaged(OutboxQueue.of("paid", PaidInCents.class), new PaidInCents(1, 4999));
    }

    private void place(long orderId) {
        outbox.inTransaction(tx -> {
            outbox.stage(
                    tx, REMINDERS.message(orderId).withDelay(Duration.ofDays(3)).withReplaceKey("order-" + orderId));
        });
    }

    private boolean pay(long orderId) {
        return outbox.fromTransaction(tx -> {
            boolean inTime = outbox.cancel(tx, REMINDERS, "order-" + orderId);
            return inTime;
        });
    }

    @Test
    void aPaymentCancelsItsReminder() {
        kit.route(REMINDERS, message -> seen.add(message.payload()));
        place(1);
        place(2);

        assertThat(pay(2)).isTrue();
        kit.assertStaged(REMINDERS, 1L);
        kit.advance(Duration.ofDays(3));

        assertThat(seen).containsExactly(1L);
        assertThat(pay(1)).isFalse();
    }

    @Test
    void aBurstOfEditsIsReindexedOnce() {
        kit.route(REINDEX, message -> seen.add(message.payload()));
        for (String edit : List.of("a", "b", "c")) {
            outbox.inTransaction(tx -> {
                outbox.stage(
                        tx,
                        REINDEX.message(edit).withDelay(Duration.ofMinutes(1)).withReplaceKey("page-1"));
            });
            kit.advance(Duration.ofSeconds(35));
        }
        kit.advance(Duration.ofMinutes(1));

        assertThat(seen).containsExactly("c");
    }

    @Test
    void steadyEditsCannotPutOffAMessageThatKeepsItsDueTime() {
        kit.route(REINDEX, message -> seen.add(message.payload()));
        for (String edit : List.of("a", "b", "c", "d")) {
            outbox.inTransaction(tx -> {
                outbox.stage(
                        tx,
                        REINDEX.message(edit)
                                .withDelay(Duration.ofMinutes(1))
                                .withReplaceKey("page-1")
                                .withKeepDue(true));
            });
            kit.advance(Duration.ofSeconds(35));
        }

        assertThat(seen).containsExactly("b", "d");
    }

    private void index(String page) {
        seen.add(TENANT.get() + " " + page);
    }

    @Test
    void aBatchHandlerWorksForEachMessagesTenant() {
        DataSource dataSource = kit.dataSource();
        Outbox outbox = Outbox.builder(dataSource)
                .propagator(Propagator.tenant(TENANT::get, TENANT::set))
                .propagator(Propagator.mdc())
                .build();
        TENANT.set("acme");
        try {
            outbox.inTransaction(tx -> outbox.stageAll(
                    tx, List.of(REINDEX.message("a"), REINDEX.message("b").withTenant("initech"))));
        } finally {
            TENANT.remove();
        }

        kit.route(Route.inBatches(REINDEX, batch -> {
            for (Message<String> message : batch) {
                try (var context = outbox.restoreContext(message)) {
                    index(message.payload());
                }
            }
            return Collections.nCopies(batch.size(), Outcome.delivered());
        }));
        kit.deliverDue();

        assertThat(seen).containsExactlyInAnyOrder("acme a", "initech b");
    }
}
