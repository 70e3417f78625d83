package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.util.Map;
import java.util.WeakHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the connection of the current Spring transaction, and refuses any connection that might not commit with it. */
final class Transactions implements TransactionExecutionListener {
    private final DataSource source;
    private final JdbcProbe probe;
    // Spring leaves a connection bound while it runs the callbacks that follow a commit, and shows no sign of that.
    @SuppressWarnings("ThreadLocalUsage") // each data source has its own
    private final ThreadLocal<Map<Object, Boolean>> ended = ThreadLocal.withInitial(WeakHashMap::new);

    Transactions(DataSource bean) {
        probe = new JdbcProbe(bean);
        source = requireNonNull(probe.getDataSource());
    }

    /** The pool behind Spring's proxies. Work on it never joins the transaction of the thread that it runs on. */
    DataSource pool() {
        DataSource pool = source;
        while (pool instanceof TransactionAwareDataSourceProxy || pool instanceof LazyConnectionDataSourceProxy) {
            pool = requireNonNull(((DelegatingDataSource) pool).getTargetDataSource());
        }
        return pool;
    }

    Connection connection() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalTransactionStateException("There is no transaction for the message to share with your"
                    + " writes. Call this from a @Transactional method, through its bean and not through `this`.");
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalTransactionStateException("The transaction is read-only, so nothing can be staged in it");
        }
        if (!(TransactionSynchronizationManager.getResource(source) instanceof ConnectionHolder holder)
                || !isTransactional(holder)) {
            throw new IllegalTransactionStateException("The current transaction is not on the outbox's data source."
                    + " Use the transaction manager of the primary data source.");
        }
        if (ended.get().getOrDefault(holder, false)) {
            throw new IllegalTransactionStateException("The transaction has already ended, so the message would not be"
                    + " committed with it. Stage it earlier, as in a listener of the BEFORE_COMMIT phase.");
        }
        return holder.getConnection();
    }

    // A connection that a template borrowed during another data source's transaction is bound too, and nobody commits
    // it. It is marked as synchronized, which the JPA manager's own is not.
    private boolean isTransactional(ConnectionHolder holder) {
        return !holder.isSynchronizedWithTransaction() || probe.seesTransaction();
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        Object holder = TransactionSynchronizationManager.getResource(source);
        // A holder that is known already belongs to an outer transaction.
        if (holder != null
                && TransactionSynchronizationManager.isSynchronizationActive()
                && ended.get().putIfAbsent(holder, false) == null) {
            TransactionSynchronizationManager.registerSynchronization(new End(ended.get(), holder));
        }
    }

    private record End(Map<Object, Boolean> ended, Object holder) implements TransactionSynchronization {
        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            ended.put(holder, true);
        }

        @Override
        public void afterCompletion(int status) {
            ended.put(holder, true);
        }
    }

    /** Spring tells only a manager whether a bound connection is in a transaction. */
    @SuppressWarnings("serial") // it is never serialized
    private static final class JdbcProbe extends DataSourceTransactionManager {
        JdbcProbe(DataSource source) {
            super(source);
        }

        boolean seesTransaction() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
