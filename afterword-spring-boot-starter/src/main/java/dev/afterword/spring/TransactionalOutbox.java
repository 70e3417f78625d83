package dev.afterword.spring;

import dev.afterword.Draft;
import dev.afterword.OutboxQueue;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.springframework.transaction.IllegalTransactionStateException;

/** Stages messages in the current Spring transaction, under a JDBC or a JPA transaction manager. Thread-safe. */
public final class TransactionalOutbox {
    private final Transactions transactions;

    TransactionalOutbox(Transactions transactions) {
        this.transactions = transactions;
    }

    /** Stages a message with no options; see {@link #stage(Draft)}. */
    public <T> UUID stage(OutboxQueue<T> queue, T payload) {
        return stage(queue.message(payload));
    }

    /**
     * Stages a message, which exists once the transaction commits, and returns its id.
     *
     * @throws IllegalTransactionStateException unless a transaction that can still write is open on a data source that has
     *     an outbox
     */
    public UUID stage(Draft message) {
        return stageAll(Collections.singletonList(message)).get(0);
    }

    /** Stages many messages, in order and in one round trip, and returns their ids. */
    public List<UUID> stageAll(List<Draft> messages) {
        Transactions.Current current = transactions.current();
        if (current.state() != null
                && messages.stream().anyMatch(message -> message != null && message.key() != null)) {
            current.state().takeRowLocks();
        }
        return current.database().outbox().stageAll(current.connection(), messages);
    }
}
