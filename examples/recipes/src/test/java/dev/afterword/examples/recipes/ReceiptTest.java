package dev.afterword.examples.recipes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.afterword.OutboxQueue;
import dev.afterword.test.OutboxKit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example that opens docs/testing.md. */
class ReceiptTest {
    record OrderPaid(long orderId) {}

    static final OutboxQueue<OrderPaid> PAID = OutboxQueue.of("order.paid", OrderPaid.class);

    @RegisterExtension
    final OutboxKit kit = OutboxKit.embedded();

    final List<Long> receipts = new CopyOnWriteArrayList<>();

    void pay() {
        kit.outbox().inTransaction(tx -> kit.outbox().stage(tx, PAID, new OrderPaid(42)));
    }

    @Test
    void stagesTheOrder() {
        pay();
        kit.assertStaged(PAID, new OrderPaid(42));
    }

    @Test
    void sendsOneReceipt() throws Exception {
        kit.route(
                PAID,
                message -> kit.inbox()
                        .once(
                                "receipts",
                                message.id().toString(),
                                tx -> receipts.add(message.payload().orderId())));

        kit.deliverTwice(this::pay, () -> assertEquals(List.of(42L), receipts));
    }
}
