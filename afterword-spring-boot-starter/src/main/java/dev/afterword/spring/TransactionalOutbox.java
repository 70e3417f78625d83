package dev.afterword.spring;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Subscription;
import dev.afterword.Topic;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.springframework.transaction.IllegalTransactionStateException;

/** Stages, publishes and cancels in the current Spring transaction, under a JDBC or a JPA transaction manager. Thread-safe. */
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

    /** Stages or publishes many messages, in order, and returns their ids. */
    public List<UUID> stageAll(List<Draft> messages) {
        Transactions.Current current = transactions.current();
        Outbox.Prepared prepared = current.outbox().prepare(messages);
        WatchedTransaction state = current.state();
        if (state != null && messages.stream().anyMatch(message -> message.key() != null)) {
            // What a dedupe key or a replace key does depends on the database, so such a message cannot wait.
            boolean mayWait =
                    messages.stream().allMatch(message -> message.dedupeKey() == null && message.replaceKey() == null);
            if (mayWait && state.holdBack(messages.size(), () -> prepared.stage(current.connection()))) {
                return prepared.ids();
            }
            state.flushAndStage();
        }
        return prepared.stage(current.connection());
    }

    /** Publishes a message with no options; see {@link #publish(Draft)}. */
    public <T> UUID publish(Topic<T> topic, T payload) {
        return stage(topic.message(payload));
    }

    /** Publishes a message from {@link Topic#message}, which every subscriber gets once the transaction commits. */
    public UUID publish(Draft message) {
        if (!message.published()) {
            throw new IllegalArgumentException("The message is for the queue " + message.queue() + ", so call stage");
        }
        return stage(message);
    }

    /**
     * Withdraws the waiting message that has this {@linkplain Draft#withReplaceKey replace key}. A rollback undoes it.
     *
     * @return true if it will not be attempted again; false if there is none, or it is being delivered or has been
     */
    public boolean cancel(OutboxQueue<?> queue, String replaceKey) {
        Transactions.Current current = transactions.current();
        return current.outbox().cancel(current.connection(), queue, replaceKey);
    }

    /** The same for a published message, which is withdrawn only if it still waits at every subscriber. */
    public boolean cancel(Topic<?> topic, String replaceKey) {
        Transactions.Current current = transactions.current();
        return current.outbox().cancel(current.connection(), topic, replaceKey);
    }

    /** The same for the message with this id. */
    public boolean cancel(UUID id) {
        Transactions.Current current = transactions.current();
        if (current.state() != null) {
            current.state().flushAndStage();
        }
        return current.outbox().cancel(current.connection(), id);
    }

    /** Subscribes a queue once the transaction commits. False if it was subscribed already. */
    public boolean subscribe(Subscription subscription) {
        Transactions.Current current = transactions.current();
        return current.outbox().subscribe(current.connection(), subscription);
    }

    /** Ends a subscription once the transaction commits. False if there was none. */
    public boolean unsubscribe(Subscription subscription) {
        Transactions.Current current = transactions.current();
        return current.outbox().unsubscribe(current.connection(), subscription);
    }
}
