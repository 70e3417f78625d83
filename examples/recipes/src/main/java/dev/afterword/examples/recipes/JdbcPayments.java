package dev.afterword.examples.recipes;

import dev.afterword.Outbox;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

record JdbcPayments(DataSource dataSource, Outbox outbox) implements Payments {
    @Override
    public void pay(long orderId, Runnable rest) throws SQLException {
        try (Connection tx = dataSource.getConnection()) {
            tx.setAutoCommit(false);
            try (var insert = tx.prepareStatement("insert into payment (order_id) values (?)")) {
                insert.setLong(1, orderId);
                insert.executeUpdate();
                outbox.stage(tx, PAID, new OrderPaid(orderId));
                rest.run();
                tx.commit();
            } catch (SQLException | RuntimeException e) {
                tx.rollback();
                throw e;
            }
        }
    }
}
