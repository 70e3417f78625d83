package dev.afterword.examples.shop;

import dev.afterword.OutboxQueue;
import dev.afterword.spring.TransactionalOutbox;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** Stores orders, and stages what must follow from each. */
@Service
class Orders {
    /** Only the id is staged: the ticket shows the order as it is when it prints. */
    record PrintTicket(long orderId) {}

    static final OutboxQueue<PrintTicket> TICKETS = OutboxQueue.of("order.print", PrintTicket.class);

    // Webhooks arrive in any order, so an older version never replaces a newer one.
    private static final String UPSERT = """
            insert into orders (id, updated_at, document) values (?, ?, ?::json)
            on conflict (id) do update set updated_at = excluded.updated_at, document = excluded.document
            where orders.updated_at < excluded.updated_at
            """;
    // A dedupe key lasts for the outbox's retention, seven days; a change to an older order must not print it again.
    private static final String IS_RECENT = "select first_seen_at > now() - interval '1 day' from orders where id = ?";

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final TransactionalOutbox outbox;
    private final Payments payments;

    Orders(JdbcClient jdbc, JsonMapper json, TransactionalOutbox outbox, Payments payments) {
        this.jdbc = jdbc;
        this.json = json;
        this.outbox = outbox;
        this.payments = payments;
    }

    /** Stores the order and stages its ticket, both or neither. Any number of calls for one order print one ticket. */
    @Transactional
    public void receive(Order order) {
        int changed = jdbc.sql(UPSERT)
                .params(order.id(), order.updatedAt(), json.writeValueAsString(order))
                .update();
        if (changed == 1) {
            payments.orderChanged(order);
        }
        if (jdbc.sql(IS_RECENT).param(order.id()).query(Boolean.class).single()) {
            outbox.stage(TICKETS.message(new PrintTicket(order.id()))
                    .withDedupeKey(order.id().toString()));
        }
    }

    public Optional<Order> find(long id) {
        return jdbc.sql("select document::text from orders where id = ?")
                .param(id)
                .query(String.class)
                .optional()
                .map(document -> json.readValue(document, Order.class));
    }
}
