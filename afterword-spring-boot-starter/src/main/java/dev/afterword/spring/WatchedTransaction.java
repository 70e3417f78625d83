package dev.afterword.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;

/** The state of one Spring transaction, which Spring reports through the callbacks of a synchronization. */
final class WatchedTransaction implements TransactionSynchronization {
    private final boolean writesLater;
    /** Null once the transaction has ended, as it refers to the key under which {@link TransactionWatch} keeps this. */
    private @Nullable TransactionStatus status;

    private boolean suspended;

    WatchedTransaction(TransactionStatus status, boolean writesLater) {
        this.status = status;
        this.writesLater = writesLater;
    }

    boolean hasEnded() {
        return status == null;
    }

    /** Whether a transaction of another manager has begun inside this one, and is still running. */
    boolean isSuspended() {
        return suspended;
    }

    /** Has an ORM write the changes that it holds back, so that this transaction takes their row locks now. */
    void takeRowLocks() {
        if (writesLater && status != null && !isInsideEntityCallback()) {
            status.flush();
        }
    }

    // A callback such as @PostUpdate runs inside the ORM's own flush, where another flush would corrupt the session.
    private static boolean isInsideEntityCallback() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(name -> name.startsWith("org.hibernate.event.")
                                || name.startsWith("org.eclipse.persistence.descriptors.")));
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        suspended = true;
    }

    @Override
    public void resume() {
        suspended = false;
    }

    @Override
    public void afterCommit() {
        status = null;
    }

    @Override
    public void afterCompletion(int outcome) {
        status = null;
    }
}
