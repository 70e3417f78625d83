package dev.afterword.spring;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * The state of one Spring transaction, which Spring reports through the callbacks of a synchronization.
 *
 * <p>It also holds back keyed messages under an ORM. Their order is the order of staging, which follows the commits only
 * if the writer has its row locks by then, and an ORM takes those when it flushes. So they are staged just before the
 * commit, after a flush.
 */
final class WatchedTransaction implements TransactionSynchronization {
    /** Bounds the memory of a long transaction. Beyond it, what is held back is staged at once, after a flush. */
    private static final int MOST_HELD_BACK = 1000;

    private final boolean writesLater;
    private final Queue<Runnable> heldBack = new ArrayDeque<>();
    private int messagesHeldBack;
    private boolean mayHoldBack;
    /** Null once the transaction has ended, as it refers to the key under which {@link TransactionWatch} keeps this. */
    private @Nullable TransactionStatus status;

    private boolean suspended;

    WatchedTransaction(TransactionStatus status, boolean writesLater) {
        this.status = status;
        this.writesLater = writesLater;
        mayHoldBack = writesLater;
    }

    boolean hasEnded() {
        return status == null;
    }

    /** Whether a transaction of another manager has begun inside this one, and is still running. */
    boolean isSuspended() {
        return suspended;
    }

    /** Puts off the staging of so many messages until the commit, and returns false if that cannot or need not be done. */
    boolean holdBack(int messages, Runnable staging) {
        if (!mayHoldBack || messagesHeldBack + messages > MOST_HELD_BACK) {
            return false;
        }
        messagesHeldBack += messages;
        return heldBack.add(staging);
    }

    /** Has an ORM write its changes, which takes their row locks, and then stages what was held back. */
    void flushAndStage() {
        if (writesLater && status != null && !isInsideEntityCallback()) {
            status.flush();
        }
        for (Runnable staging = heldBack.poll(); staging != null; staging = heldBack.poll()) {
            staging.run();
        }
        messagesHeldBack = 0;
    }

    /** Called before the commit, and before a savepoint, whose rollback could not reach what is held back. */
    void stopHoldingBack() {
        if (!heldBack.isEmpty() && status != null && !status.isRollbackOnly()) {
            flushAndStage();
        }
        mayHoldBack = false;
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
        heldBack.clear();
        status = null;
    }
}
