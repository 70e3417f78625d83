package dev.afterword.spring;

import dev.afterword.Outbox;
import dev.afterword.support.LateStaging;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the connection of the current Spring transaction, and refuses any connection that might not commit with it. */
final class Transactions {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalOutbox.class);

    private final Outboxes outboxes;
    private final TransactionWatch watch;
    private final AtomicLong refusedAsLate = new AtomicLong();

    /** A transaction in which messages may be staged. */
    record Current(
            Connection connection,
            Outboxes.Database database,
            @Nullable WatchedTransaction state) {
        Outbox outbox() {
            return database.outbox();
        }
    }

    Transactions(Outboxes outboxes, TransactionWatch watch) {
        this.outboxes = outboxes;
        this.watch = watch;
    }

    Current current() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalTransactionStateException("There is no transaction for the message to share with your"
                    + " writes. Call this from a @Transactional method, through its bean and not through `this`.");
        }
        SpringDataSource source = innermost();
        ConnectionHolder holder = source == null ? null : source.inTransaction();
        if (source == null || holder == null) {
            throw new IllegalTransactionStateException("The current transaction is not on the outbox's data source, so"
                    + " its rollback would not undo the message. Use the transaction manager of "
                    + outboxes.first().source().name() + ", or add this data source to afterword.data-sources.");
        }
        WatchedTransaction state = watch.of(holder);
        if (state != null && state.hasEnded()) {
            throw refuseAsLate();
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalTransactionStateException("The transaction is read-only, so nothing can be staged in it");
        }
        Connection connection = holder.getConnection();
        return new Current(connection, outboxes.behind(source, connection), state);
    }

    /** The data source of the innermost transaction, if it has an outbox. */
    @Nullable
    SpringDataSource innermost() {
        SpringDataSource found = null;
        for (SpringDataSource source : outboxes.sources()) {
            ConnectionHolder holder = source.inTransaction();
            if (holder == null) {
                continue;
            }
            WatchedTransaction state = watch.of(holder);
            if (state != null && state.isSuspended()) {
                refuseIfJoinedAgain(source, holder);
            } else if (found != null) {
                throw ambiguous(source);
            } else {
                found = source;
            }
        }
        return found;
    }

    // A method that joins the outer transaction from within the inner one begins nothing, so no listener hears of it.
    private static void refuseIfJoinedAgain(SpringDataSource source, ConnectionHolder outer) {
        TransactionStatus ofMethod;
        try {
            ofMethod = TransactionAspectSupport.currentTransactionStatus();
        } catch (NoTransactionException noAnnotatedMethod) {
            return;
        }
        if (!ofMethod.isNewTransaction() && outer.equals(TransactionWatch.holderOf(ofMethod))) {
            throw ambiguous(source);
        }
    }

    private static IllegalTransactionStateException ambiguous(SpringDataSource source) {
        return new IllegalTransactionStateException("Transactions on " + source.name() + " and on another data source"
                + " are both open, and the message could belong to either. Stage it outside the inner one.");
    }

    // Spring swallows what a listener throws after the commit, so throwing alone would lose the message in silence.
    private IllegalTransactionStateException refuseAsLate() {
        var refusal = new IllegalTransactionStateException("The transaction has already ended, so the message would not"
                + " be committed with it. Stage it earlier, as in a listener of the BEFORE_COMMIT phase.");
        refusedAsLate.incrementAndGet();
        LOG.error("A message was lost, as it was staged after its transaction had ended", refusal);
        LateStaging.report(refusal);
        return refusal;
    }

    /** How often code has tried to stage after its transaction had ended. */
    long refusedAsLate() {
        return refusedAsLate.get();
    }
}
