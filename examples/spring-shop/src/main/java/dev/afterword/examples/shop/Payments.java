package dev.afterword.examples.shop;

import dev.afterword.OutboxQueue;
import dev.afterword.spring.OutboxHandler;
import dev.afterword.spring.TransactionalOutbox;
import java.time.Duration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Announces each payment, and reminds a customer who has not paid three days after the order's last change. */
@Service
class Payments {
    record Remind(long orderId) {}

    private static final OutboxQueue<Remind> REMINDERS = OutboxQueue.of("reminders", Remind.class);

    private final JdbcClient jdbc;
    private final ApplicationEventPublisher events;
    private final TransactionalOutbox outbox;
    private final Mailer mailer;

    Payments(JdbcClient jdbc, ApplicationEventPublisher events, TransactionalOutbox outbox, Mailer mailer) {
        this.jdbc = jdbc;
        this.events = events;
        this.outbox = outbox;
        this.mailer = mailer;
    }

    /** Called in the transaction that stores a newer version of the order. */
    void orderChanged(Order order) {
        String timer = "order-" + order.id();
        if (order.awaitsPayment()) {
            outbox.stage(REMINDERS
                    .message(new Remind(order.id()))
                    .withDelay(Duration.ofDays(3))
                    .withReplaceKey(timer));
            return;
        }
        outbox.cancel(REMINDERS, timer);
        if (order.isPaid() && markPaid(order)) {
            events.publishEvent(new OrderPaid(order.id(), order.totalCents()));
        }
    }

    /** False if an earlier version of the order was paid already. */
    private boolean markPaid(Order order) {
        return jdbc.sql("update orders set paid = true where id = ? and not paid")
                        .param(order.id())
                        .update()
                == 1;
    }

    // A payment can come just too late to cancel the reminder, so this looks again.
    @OutboxHandler("reminders")
    void remind(Remind reminder) {
        if (!jdbc.sql("select paid from orders where id = ?")
                .param(reminder.orderId())
                .query(Boolean.class)
                .single()) {
            mailer.send("Please pay order " + reminder.orderId());
        }
    }
}
