package dev.afterword.spring;

import static java.util.Objects.requireNonNullElse;

import dev.afterword.Inbox;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** Makes an effect happen once, by running it in one Spring transaction with the {@link Inbox}. Thread-safe. */
public final class TransactionalInbox {
    private final Function<Outboxes.Database, Inbox> inboxes;
    private final Transactions transactions;
    private final TransactionManagers managers;
    private final Map<SpringDataSource, PlatformTransactionManager> managerOfSource = new ConcurrentHashMap<>();

    TransactionalInbox(
            Function<Outboxes.Database, Inbox> inboxes, Transactions transactions, TransactionManagers managers) {
        this.inboxes = inboxes;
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
        SpringDataSource source = requireNonNullElse(
                transactions.innermost(), managers.outboxes().first().source());
        return once(managerOfSource.computeIfAbsent(source, managers::on), consumer, eventId, effect);
    }

    <X extends Exception> boolean once(
            PlatformTransactionManager manager, String consumer, String eventId, Effect<X> effect) throws X {
        TransactionStatus status = manager.getTransaction(TransactionDefinition.withDefaults());
        boolean first;
        try {
            Transactions.Current current = transactions.current();
            first = inboxes.apply(current.database()).once(current.connection(), consumer, eventId, tx -> effect.run());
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
