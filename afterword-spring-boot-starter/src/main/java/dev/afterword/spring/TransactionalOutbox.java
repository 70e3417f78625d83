package dev.afterword.spring;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import java.util.List;
import java.util.UUID;
import org.springframework.transaction.IllegalTransactionStateException;

/** Stages messages in the current Spring transaction, under a JDBC or a JPA transaction manager. Thread-safe. */
public final class TransactionalOutbox {
    private final Outbox outbox;
    private final Transactions transactions;

    TransactionalOutbox(Outbox outbox, Transactions transactions) {
        this.outbox = outbox;
        this.transactions = transactions;
    }

    /** Stages a message with no options; see {@link #stage(Draft)}. */
    public <T> UUID stage(OutboxQueue<T> queue, T payload) {
        return stage(queue.message(payload));
    }

    /**
     * Stages a message, which exists once the transaction commits, and returns its id.
     *
     * @throws IllegalTransactionStateException unless a transaction that can still write is open on the outbox's data
     *     source
     */
    public UUID stage(Draft message) {
        return outbox.stage(transactions.connection(), message);
    }

    /** Stages many messages, in order and in one round trip, and returns their ids. */
    public List<UUID> stageAll(List<Draft> messages) {
        return outbox.stageAll(transactions.connection(), messages);
    }
}
