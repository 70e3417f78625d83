package dev.afterword.internal.db;

import dev.afterword.internal.Threads;
import dev.afterword.support.BackgroundLoop;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one of the pool's connections for work that must never wait for the pool. A relay's handlers may use up the
 * pool that it shares with them. If it then could not renew its leases, another relay would repeat their messages.
 *
 * <p>It never keeps the pool's last connection, as that would starve everyone else. Work then uses the pool as usual.
 */
public final class ReservedConnection implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Relay");
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);
    private static final int CHECK_TIMEOUT_SECONDS = 3;
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(10);

    private final DataSource pool;
    private final ReentrantLock inUse = new ReentrantLock(true);
    private final AtomicReference<@Nullable Connection> kept = new AtomicReference<>();
    private final BackgroundLoop keeper = new BackgroundLoop("reserved connection", this::keep);
    private Duration retry = FIRST_RETRY;
    /** Short at first, since a pool of one is blocked meanwhile. A pool known to be larger is only busy. */
    private Duration spareTimeout = Duration.ofSeconds(1);

    public ReservedConnection(Database database) {
        pool = database.source();
    }

    /** Reserves the connection before any handler can run, and from then on replaces it when it breaks. */
    public void start() {
        if (!reserve()) {
            LOG.warn("The pool has no connection to spare, so renewing leases may wait for handlers that use it");
        }
        keeper.start();
    }

    /** Runs work on this thread. What it asks of a {@link Database#reserving} database goes over the connection. */
    @Override
    public void execute(Runnable work) {
        if (kept.get() == null) {
            work.run();
            return;
        }
        inUse.lock();
        try {
            work.run();
        } finally {
            dropIfClosed();
            inUse.unlock();
        }
    }

    /** The connection, if there is one and this thread is inside {@link #execute}. */
    @Nullable
    Connection current() {
        return inUse.isHeldByCurrentThread() ? kept.get() : null;
    }

    private Duration keep() {
        execute(this::check);
        if (kept.get() != null || reserve()) {
            retry = FIRST_RETRY;
            return CHECK_INTERVAL;
        }
        return retry;
    }

    // This also keeps firewalls from dropping the idle connection.
    private void check() {
        Connection connection = current();
        try {
            if (connection != null && !connection.isValid(CHECK_TIMEOUT_SECONDS)) {
                // The pool learns that the connection is broken only from a statement that fails.
                connection.abort(Runnable::run);
                Sql.run(connection, "select");
            }
        } catch (SQLException e) {
            LOG.debug("The reserved connection is broken", e);
            giveBack();
        }
    }

    private boolean reserve() {
        try {
            kept.set(pool.getConnection());
            if (poolHasAnother() && !keeper.isStopped()) {
                spareTimeout = Duration.ofMinutes(1);
                return true;
            }
            retry = retry.compareTo(LONGEST_RETRY) < 0 ? retry.multipliedBy(8) : retry;
        } catch (SQLException e) {
            LOG.debug("Could not reserve a connection", e);
        }
        inUse.lock();
        try {
            giveBack();
        } finally {
            inUse.unlock();
        }
        return false;
    }

    // JDBC cannot tell a pool's size, so the only way to know is to borrow.
    private boolean poolHasAnother() {
        var borrowing = new FutureTask<Boolean>(() -> {
            pool.getConnection().close();
            return true;
        });
        Threads.daemon("afterword-pool-check", borrowing).start();
        try {
            return borrowing.get(spareTimeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void dropIfClosed() {
        Connection connection = kept.get();
        try {
            if (connection == null || !connection.isClosed()) {
                return;
            }
        } catch (SQLException e) {
            LOG.debug("The reserved connection is broken", e);
        }
        giveBack();
        keeper.wake();
    }

    private void giveBack() {
        try (Connection connection = kept.getAndSet(null)) {
            // A statement that still hangs on it must not go back to the pool with it.
            if (connection != null && inUse.isLocked() && !inUse.isHeldByCurrentThread()) {
                connection.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("The reserved connection is broken", e);
        }
    }

    @Override
    public void close() {
        keeper.stop(Duration.ofMillis(100));
        giveBack();
    }
}
