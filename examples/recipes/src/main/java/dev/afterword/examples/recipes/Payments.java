package dev.afterword.examples.recipes;

import dev.afterword.OutboxQueue;
import java.sql.SQLException;

/** Records that an order is paid, and stages a message about it in the same transaction. */
interface Payments {
    record OrderPaid(long orderId) {}

    OutboxQueue<OrderPaid> PAID = OutboxQueue.of("order.paid", OrderPaid.class);

    /** Runs the rest of the business transaction after staging; if that throws, nothing remains. */
    void pay(long orderId, Runnable rest) throws SQLException;
}
