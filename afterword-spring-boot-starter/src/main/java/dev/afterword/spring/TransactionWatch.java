package dev.afterword.spring;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows the transactions of the application's managers. Spring leaves a connection bound to its thread while another
 * data source's transaction runs and after the commit, and shows no sign of either, so this keeps track of both.
 */
final class TransactionWatch implements TransactionExecutionListener {
    @SuppressWarnings("ThreadLocalUsage") // each application context has its own
    private final ThreadLocal<Map<ConnectionHolder, WatchedTransaction>> watched =
            ThreadLocal.withInitial(WeakHashMap::new);

    /** Null for a transaction whose manager is no bean, and so has no listener. */
    @Nullable
    WatchedTransaction of(@Nullable ConnectionHolder holder) {
        return watched.get().get(holder);
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        if (transaction.isNested()) {
            stopHoldingBack(transaction);
        }
    }

    // Unlike a synchronization's callback, this runs after all of the application's, which may still stage.
    @Override
    public void beforeCommit(TransactionExecution transaction) {
        stopHoldingBack(transaction);
    }

    private void stopHoldingBack(TransactionExecution transaction) {
        WatchedTransaction state = of(holderOf(transaction));
        if (state != null) {
            state.stopHoldingBack();
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        ConnectionHolder holder = holderOf(transaction);
        if (holder != null && !transaction.isNested() && TransactionSynchronizationManager.isSynchronizationActive()) {
            // Only an ORM's manager leaves its holder unmarked.
            var state = new WatchedTransaction(
                    (DefaultTransactionStatus) transaction, !holder.isSynchronizedWithTransaction());
            watched.get().put(holder, state);
            TransactionSynchronizationManager.registerSynchronization(state);
        }
    }

    static @Nullable ConnectionHolder holderOf(TransactionExecution transaction) {
        return transaction instanceof DefaultTransactionStatus status
                        && status.hasTransaction()
                        && status.getTransaction() instanceof JdbcTransactionObjectSupport jdbc
                        && jdbc.hasConnectionHolder()
                ? jdbc.getConnectionHolder()
                : null;
    }
}
