package dev.afterword.spring;

import dev.afterword.OutboxQueue;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The example that opens docs/spring.md. */
@Service
public class Orders {
    public record OrderPaid(long orderId) {}

    static final OutboxQueue<OrderPaid> PAID = OutboxQueue.of("order.paid", OrderPaid.class);

    private final TransactionalOutbox outbox;

    Orders(TransactionalOutbox outbox) {
        this.outbox = outbox;
    }

    @Transactional
    public void pay(long orderId) {
        // ... your own writes ...
        outbox.stage(PAID, new OrderPaid(orderId));
    }

    @OutboxHandler("order.paid")
    void sendReceipt(OrderPaid paid) {
        System.out.println("Receipt for order " + paid.orderId());
    }
}
