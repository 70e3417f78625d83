package dev.afterword.examples.shop;

import dev.afterword.Job;
import dev.afterword.spring.Once;
import dev.afterword.spring.OutboxHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Counts how often each product was sold. */
@Component
class Bestsellers {
    private static final String ADD = """
            insert into bestsellers (title, sold) values (?, ?)
            on conflict (title) do update set sold = bestsellers.sold + excluded.sold
            """;

    private final JdbcClient jdbc;
    private final Orders orders;

    Bestsellers(JdbcClient jdbc, Orders orders) {
        this.jdbc = jdbc;
        this.orders = orders;
    }

    @Once
    @OutboxHandler("bestsellers")
    void count(OrderPaid paid) {
        for (Order.Line line :
                Job.orGone(orders.find(paid.orderId()), "The order is gone").lines()) {
            jdbc.sql(ADD).params(line.title(), line.quantity()).update();
        }
    }
}
