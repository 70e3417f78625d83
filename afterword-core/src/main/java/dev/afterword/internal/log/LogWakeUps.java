package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.WakeUps;
import dev.afterword.support.BackgroundLoop;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wakes an idle relay when a message commits, so that it need not wait for its next poll. It keeps one connection that
 * listens for notifications. Writers send them only while a relay holds the sleep lock (see wake-ups.sql), so this
 * takes the lock when the relay has nothing to do, and releases it at the first notification.
 */
final class LogWakeUps implements WakeUps {
    private static final Logger LOG = LoggerFactory.getLogger(LogWakeUps.class);
    private static final int KEEP_ALIVE_MILLIS = 3000;
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration AFTER_SILENCE = Duration.ofMinutes(1);

    private static final String CHANNEL = "select 'afterword_' || 'afterword.log'::regclass::oid";
    private static final String NOTIFY = "select pg_notify((" + CHANNEL + "), ?)";
    // The server then ends the session of a frozen relay, which releases the lock.
    private static final String END_IF_FROZEN = "set idle_session_timeout = '10s'";
    private static final String KEEP_ALIVE = "select";
    private static final String BEGIN_SLEEP = "select afterword.begin_sleep()";
    private static final String UNLOCK = "select pg_advisory_unlock(afterword.lock_id('sleep'))";
    private static final String RESET = "unlisten *; reset idle_session_timeout";

    /** Who holds the sleep lock. */
    private enum Holder {
        NONE,
        MINE,
        OTHER
    }

    private final Database database;
    private final Runnable onWake;
    private final Runnable onOldBatches;
    private final BackgroundLoop loop = new BackgroundLoop("wake-ups", this::connectAndListen);
    private final Semaphore sleepRequests = new Semaphore(0);
    private final Runnable commitListener = this::wakeEarly;
    private volatile boolean mayWakeEarly;
    private volatile Holder holder = Holder.NONE;
    private volatile boolean closed;

    /** {@code onOldBatches} runs when old batches may have become ready, as after a replay. */
    LogWakeUps(Database database, Runnable onWake, Runnable onOldBatches) {
        this.database = database;
        this.onWake = onWake;
        this.onOldBatches = onOldBatches;
        database.commitListeners().add(commitListener);
        loop.start();
    }

    @Override
    public void arm() {
        if (sleepRequests.availablePermits() == 0) {
            sleepRequests.release();
        }
    }

    @Override
    public boolean armed() {
        return holder != Holder.NONE;
    }

    @Override
    public void close() {
        closed = true;
        database.commitListeners().remove(commitListener);
        sleepRequests.release();
        // This ends the wait on the socket, and wakes the relays that rely on this one's lock.
        notifyInBackground("closing");
        loop.close();
    }

    // The driver holds each notification back for a millisecond, which a commit in this JVM need not wait for. This
    // happens once in each sleep, since the transaction may not have staged anything.
    private void wakeEarly() {
        if (mayWakeEarly && armed()) {
            mayWakeEarly = false;
            onWake.run();
        }
    }

    /** Listens until the connection breaks, and returns how long to wait before connecting again. */
    private Duration connectAndListen() {
        try {
            if (!database.connected(this::listen) && !closed) {
                LOG.info("Notifications do not arrive, as behind a transaction pooler; the relay polls instead");
                return AFTER_SILENCE;
            }
        } catch (AfterwordException e) {
            LOG.debug("Lost the connection for wake-ups", e);
        } finally {
            holder = Holder.NONE;
            onWake.run();
        }
        return AFTER_FAILURE;
    }

    private boolean listen(Connection connection) throws SQLException {
        String channel = Sql.query(connection, database.sql(CHANNEL), row -> row.getString(1))
                .get(0);
        Sql.run(connection, "listen " + channel);
        try {
            if (!notificationsArrive(connection)) {
                return false;
            }
            Sql.run(connection, END_IF_FROZEN);
            while (!closed) {
                if (sleepRequests.tryAcquire(KEEP_ALIVE_MILLIS, TimeUnit.MILLISECONDS)) {
                    sleep(connection);
                } else {
                    Sql.run(connection, KEEP_ALIVE);
                    receive(connection, 1);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            // On a broken connection this fails through the pool's wrapper, which tells the pool to drop it.
            Sql.run(connection, holder == Holder.MINE ? database.sql(UNLOCK) + "; " + RESET : RESET);
        }
        return true;
    }

    // Behind a transaction pooler a session's lock would leak. There, another connection's notification never arrives.
    private boolean notificationsArrive(Connection connection) throws SQLException {
        String probe = UUID.randomUUID().toString();
        notifyInBackground(probe);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(KEEP_ALIVE_MILLIS);
        while (!closed && deadline - System.nanoTime() > 0) {
            if (receive(connection, KEEP_ALIVE_MILLIS / 10).contains(probe)) {
                return true;
            }
        }
        return false;
    }

    // Another thread sends it, so that nothing waits for a pool of one, or for a database that is down.
    private void notifyInBackground(String payload) {
        Threads.daemon("afterword-notifier", () -> {
                    try {
                        database.run(NOTIFY, payload);
                    } catch (AfterwordException e) {
                        LOG.debug("Could not send a notification", e);
                    }
                })
                .start();
    }

    /** Makes writers notify, waits for one to do so, and wakes the relay. */
    private void sleep(Connection connection) throws SQLException {
        Holder taken = Sql.query(connection, database.sql(BEGIN_SLEEP), row -> Holder.valueOf(row.getString(1)))
                .get(0);
        if (taken == Holder.NONE) {
            return;
        }
        holder = taken;
        mayWakeEarly = true;
        // The relay polls once more, for what committed before the lock was taken.
        onWake.run();
        // Another relay may die with the lock, so then this one tries to take it now and then.
        while (!closed && receive(connection, KEEP_ALIVE_MILLIS).isEmpty() && taken == Holder.MINE) {
            Sql.run(connection, KEEP_ALIVE);
        }
        holder = Holder.NONE;
        sleepRequests.drainPermits();
        onWake.run();
        if (taken == Holder.MINE) {
            Sql.run(connection, database.sql(UNLOCK));
        }
    }

    /** Waits for notifications, and returns their payloads. Those of writers are empty. */
    private List<String> receive(Connection connection, int millis) throws SQLException {
        List<String> payloads = Stream.of(connection.unwrap(PGConnection.class).getNotifications(millis))
                .map(PGNotification::getParameter)
                .toList();
        if (payloads.stream().anyMatch(payload -> !payload.isEmpty())) {
            onOldBatches.run();
            onWake.run();
        }
        return payloads;
    }
}
