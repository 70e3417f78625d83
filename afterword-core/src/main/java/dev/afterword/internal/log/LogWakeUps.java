package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.WakeUps;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens for commits. Writers notify only while some relay holds the sleep lock, so the lock is let go at the first
 * notification, and is only ever tried: a waiter in its queue would make every writer notify.
 */
final class LogWakeUps implements WakeUps {
    private static final Logger LOG = LoggerFactory.getLogger(LogWakeUps.class);
    private static final int SLICE_MILLIS = 250;
    private static final long KEEP_ALIVE = Duration.ofSeconds(3).toNanos();
    private static final long TEST_PATIENCE = Duration.ofSeconds(3).toNanos();
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration AFTER_SILENCE = Duration.ofMinutes(1);

    private static final String CHANNEL = "select 'afterword_' || 'afterword.log'::regclass::oid";
    private static final String TEST = "select pg_notify(?, ?)";
    // The server ends the session of a frozen relay, and the lock goes with it.
    private static final String LET_GO_IF_FROZEN = "set idle_session_timeout = '10s'";
    private static final String TRY_LOCK = """
            select case
                when pg_try_advisory_lock('afterword.log'::regclass::oid::integer, 0) then 'MINE'
                when pg_try_advisory_xact_lock_shared('afterword.log'::regclass::oid::integer, 0) then 'NONE'
                else 'OTHER' end
            """;
    private static final String UNLOCK = "select pg_advisory_unlock('afterword.log'::regclass::oid::integer, 0)";

    private enum Holder {
        NONE,
        MINE,
        OTHER
    }

    private final Database database;
    private final Runnable onWake;
    private final Runnable onOldParcels;
    private final Thread thread = new Thread(this::run, "afterword-wake-ups");
    private volatile Holder holder = Holder.NONE;
    private volatile boolean wanted;
    private volatile boolean closed;

    LogWakeUps(Database database, Runnable onWake, Runnable onOldParcels) {
        this.database = database;
        this.onWake = onWake;
        this.onOldParcels = onOldParcels;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void arm() {
        wanted = true;
        LockSupport.unpark(thread);
    }

    @Override
    public boolean armed() {
        return holder != Holder.NONE;
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Threads.join(thread, Duration.ofSeconds(2));
    }

    private void run() {
        while (!closed) {
            Duration pause = AFTER_FAILURE;
            try {
                if (!database.connected(this::listen) && !closed) {
                    LOG.info("Notifications do not arrive, as behind a transaction pooler; the relay polls instead");
                    pause = AFTER_SILENCE;
                }
            } catch (RuntimeException e) {
                LOG.debug("Lost the connection for wake-ups", e);
            }
            holder = Holder.NONE;
            onWake.run();
            long until = System.nanoTime() + pause.toNanos();
            while (!closed && until - System.nanoTime() > 0) {
                LockSupport.parkNanos(until - System.nanoTime());
            }
        }
    }

    private boolean listen(Connection connection) throws SQLException {
        PGConnection notifications = connection.unwrap(PGConnection.class);
        String channel = Sql.query(connection, database.sql(CHANNEL), row -> row.getString(1))
                .get(0);
        Sql.run(connection, "listen " + channel);
        try {
            if (!hears(notifications, channel)) {
                return false;
            }
            Sql.run(connection, LET_GO_IF_FROZEN);
            serve(connection, notifications);
            return true;
        } finally {
            // On a broken connection this fails through the pool's wrapper, which tells the pool to drop it.
            Sql.run(connection, "unlisten *; reset idle_session_timeout");
            if (holder == Holder.MINE) {
                Sql.run(connection, database.sql(UNLOCK + "; select afterword.announce()"));
            }
        }
    }

    // Behind a transaction pooler the lock would leak, and there a notification from elsewhere never arrives. It is
    // sent from another thread, so that a pool of one gets its connection back.
    private boolean hears(PGConnection notifications, String channel) throws SQLException {
        String word = UUID.randomUUID().toString();
        Threads.daemon("afterword-wake-up-test", () -> {
                    try {
                        database.run(TEST, channel, word);
                    } catch (AfterwordException e) {
                        LOG.debug("Could not send the test notification", e);
                    }
                })
                .start();
        long until = System.nanoTime() + TEST_PATIENCE;
        while (!closed && until - System.nanoTime() > 0) {
            if (Stream.of(notifications.getNotifications(SLICE_MILLIS)).anyMatch(n -> word.equals(n.getParameter()))) {
                return true;
            }
        }
        return false;
    }

    private void serve(Connection connection, PGConnection notifications) throws SQLException {
        String tryLock = database.sql(TRY_LOCK);
        String unlock = database.sql(UNLOCK);
        long lastSpoke = System.nanoTime();
        while (!closed) {
            if (holder == Holder.NONE && !wanted) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SLICE_MILLIS));
            }
            boolean overdue = System.nanoTime() - lastSpoke > KEEP_ALIVE;
            if (holder == Holder.NONE ? wanted : overdue && holder == Holder.OTHER) {
                wanted = false;
                holder = Sql.query(connection, tryLock, row -> Holder.valueOf(row.getString(1)))
                        .get(0);
                lastSpoke = System.nanoTime();
                if (armed()) {
                    onWake.run();
                }
            } else if (overdue) {
                Sql.run(connection, "select");
                lastSpoke = System.nanoTime();
            }
            if (!wanted || armed()) {
                receive(connection, notifications.getNotifications(armed() ? SLICE_MILLIS : -1), unlock);
            }
        }
    }

    private void receive(Connection connection, PGNotification[] received, String unlock) throws SQLException {
        if (received.length == 0) {
            return;
        }
        Holder was = holder;
        holder = Holder.NONE;
        wanted = false;
        if (Stream.of(received)
                .anyMatch(notification -> !notification.getParameter().isEmpty())) {
            onOldParcels.run();
        }
        onWake.run();
        if (was == Holder.MINE) {
            Sql.run(connection, unlock);
        }
    }
}
