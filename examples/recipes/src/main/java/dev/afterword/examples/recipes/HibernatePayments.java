package dev.afterword.examples.recipes;

import dev.afterword.Outbox;
import org.hibernate.SessionFactory;

record HibernatePayments(SessionFactory sessions, Outbox outbox) implements Payments {
    @Override
    public void pay(long orderId, Runnable rest) {
        sessions.inTransaction(session -> {
            session.persist(new Payment(orderId));
            session.flush();
            session.doWork(connection -> outbox.stage(connection, PAID, new OrderPaid(orderId)));
            rest.run();
        });
    }
}
