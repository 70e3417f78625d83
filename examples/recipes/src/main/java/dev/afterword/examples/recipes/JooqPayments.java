package dev.afterword.examples.recipes;

import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import dev.afterword.Outbox;
import org.jooq.DSLContext;

record JooqPayments(DSLContext jooq, Outbox outbox) implements Payments {
    @Override
    public void pay(long orderId, Runnable rest) {
        jooq.transaction(tx -> {
            tx.dsl()
                    .insertInto(table("payment"))
                    .set(field("order_id"), orderId)
                    .execute();
            tx.dsl().connection(connection -> outbox.stage(connection, PAID, new OrderPaid(orderId)));
            rest.run();
        });
    }
}
