package dev.afterword.examples.shop;

import dev.afterword.Topic;
import dev.afterword.spring.Once;
import dev.afterword.spring.OutboxHandler;
import dev.afterword.spring.TransactionalEndpoints;
import dev.afterword.spring.TransactionalOutbox;
import dev.afterword.webhook.Endpoint;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Lets a partner, such as a warehouse, register a URL, and tells it of each payment with a signed webhook. */
@Service
class Partners {
    private static final Topic<OrderPaid> PAID = Topic.of("partner.order.paid", OrderPaid.class);

    private final JdbcClient jdbc;
    private final TransactionalEndpoints endpoints;
    private final TransactionalOutbox outbox;

    Partners(JdbcClient jdbc, TransactionalEndpoints endpoints, TransactionalOutbox outbox) {
        this.jdbc = jdbc;
        this.endpoints = endpoints;
        this.outbox = outbox;
    }

    /** Returns the signing secret for the partner. If the URL is refused, the partner is not stored either. */
    @Transactional
    String register(String partner, String url) {
        jdbc.sql("insert into partners (name) values (?)").param(partner).update();
        return endpoints.add(Endpoint.of(partner, partner, url, PAID.name()));
    }

    // An endpoint gets only the messages of its own tenant, so the shop says which partners may see this one.
    @Once
    @OutboxHandler("partners")
    void tell(OrderPaid paid) {
        for (String partner : jdbc.sql("select name from partners")
                .query((row, n) -> row.getString(1))
                .list()) {
            outbox.publish(PAID.message(paid).withTenant(partner));
        }
    }
}
