package dev.afterword.examples.bullmq;

import dev.afterword.Job;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.bullmq.BullMq;
import dev.afterword.bullmq.Workers;
import dev.afterword.localpostgres.LocalPostgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;

/** Pays three orders, removes one, and sends the receipts through BullMQ. Its argument is the URL of a Redis. */
public final class Receipts {
    /** A claim check: the job loads the order as it is when the job runs. */
    public record OrderPaid(long orderId) {}

    private record Order(long id, String email) {}

    private static final OutboxQueue<OrderPaid> RECEIPTS = OutboxQueue.of("example.receipt", OrderPaid.class);
    private static final int ORDERS = 3;

    private Receipts() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 1) {
            System.err.println("Give the URL of a Redis, such as redis://127.0.0.1:6379");
            System.exit(2);
        }
        BullMq bull = BullMq.at(arguments[0]);
        try (var postgres = LocalPostgres.start()) {
            DataSource database = postgres.dataSource("postgres");
            createTables(database);
            Outbox outbox = Outbox.builder(database).table("outbox_jobs").build();

            // The producer.
            for (long id = 1; id <= ORDERS; id++) {
                long orderId = id;
                outbox.inTransaction(tx -> {
                    update(tx, "insert into orders values (?, 'old@example.com')", orderId);
                    outbox.stage(tx, RECEIPTS, new OrderPaid(orderId));
                });
            }
            outbox.inTransaction(tx -> {
                update(tx, "update orders set email = 'new@example.com' where id = ?", 2);
                update(tx, "delete from orders where id = ?", 3);
            });

            // The relay. A service would call start() and keep it running.
            System.out.println(
                    "Added " + outbox.relay().route(RECEIPTS, bull).drain().delivered() + " jobs");

            // The worker.
            var begun = new CountDownLatch(ORDERS);
            Job<OrderPaid> receipt = Job.of(RECEIPTS)
                    .malformed("A receipt needs an orderId")
                    .load(paid -> {
                        begun.countDown();
                        return Job.orGone(find(database, paid.orderId()), "Order " + paid.orderId() + " is gone");
                    })
                    .act("Sent the receipt", order -> "order " + order.id() + " to " + order.email());
            Workers workers = bull.workers().handle(receipt).start();
            try (workers) {
                begun.await();
            }
        }
    }

    private static Optional<Order> find(DataSource database, long id) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement select = connection.prepareStatement("select email from orders where id = ?")) {
            select.setLong(1, id);
            ResultSet rows = select.executeQuery();
            return rows.next() ? Optional.of(new Order(id, rows.getString(1))) : Optional.empty();
        }
    }

    private static void update(Connection tx, String sql, long id) throws SQLException {
        try (PreparedStatement statement = tx.prepareStatement(sql)) {
            statement.setLong(1, id);
            statement.executeUpdate();
        }
    }

    private static void createTables(DataSource database) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    create table orders (id bigint primary key, email text not null);
                    create table outbox_jobs (
                        id uuid primary key, queue text not null, payload jsonb not null,
                        status text not null default 'pending', error_message text,
                        priority integer not null default 0, attempts integer not null default 0,
                        created_at timestamptz not null default now(), processing_started_at timestamptz,
                        dispatched_at timestamptz, failed_at timestamptz);
                    create index on outbox_jobs (status, priority desc, created_at)
                    """);
        }
    }
}
