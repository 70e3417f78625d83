package dev.afterword.examples.recipes;

import dev.afterword.Outbox;
import org.jdbi.v3.core.Jdbi;

record JdbiPayments(Jdbi jdbi, Outbox outbox) implements Payments {
    @Override
    public void pay(long orderId, Runnable rest) {
        jdbi.useTransaction(handle -> {
            handle.execute("insert into payment (order_id) values (?)", orderId);
            outbox.stage(handle.getConnection(), PAID, new OrderPaid(orderId));
            rest.run();
        });
    }
}
