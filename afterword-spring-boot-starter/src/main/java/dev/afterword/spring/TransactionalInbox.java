package dev.afterword.spring;

import dev.afterword.Inbox;
import java.util.function.Supplier;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** The {@link Inbox} in a Spring transaction, which your repositories and the outbox then share. Thread-safe. */
public final class TransactionalInbox {
    private final Inbox inbox;
    private final Transactions transactions;
    private final Supplier<PlatformTransactionManager> managers;

    TransactionalInbox(Inbox inbox, Transactions transactions, Supplier<PlatformTransactionManager> managers) {
        this.inbox = inbox;
        this.transactions = transactions;
        this.managers = managers;
    }

    /**
     * Runs the effect unless this consumer has had this event, in the current transaction or else in a new one. Any
     * exception rolls that transaction back, a checked one too.
     *
     * @return false for a repeat
     */
    public <X extends Exception> boolean once(String consumer, String eventId, Effect<X> effect) throws X {
        PlatformTransactionManager manager = managers.get();
        TransactionStatus status = manager.getTransaction(TransactionDefinition.withDefaults());
        boolean first;
        try {
            first = inbox.once(transactions.connection(), consumer, eventId, tx -> effect.run());
        } catch (Throwable failure) {
            try {
                manager.rollback(status);
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        manager.commit(status);
        return first;
    }

    /** What is to happen once. */
    @FunctionalInterface
    public interface Effect<X extends Exception> {
        void run() throws X;
    }
}
