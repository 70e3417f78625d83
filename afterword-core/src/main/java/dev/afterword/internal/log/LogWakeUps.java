package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.WakeUps;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens for commits. Writers notify only while some relay holds the sleep lock, so the lock is let go at the first
 * notification, and is only ever tried: a waiter in its queue would make every writer notify.
 */
final class LogWakeUps implements WakeUps {
    private static final Logger LOG = LoggerFactory.getLogger(LogWakeUps.class);
    private static final int SLICE_MILLIS = 1000;
    private static final long KEEP_ALIVE = Duration.ofSeconds(3).toNanos();
    private static final long TEST_PATIENCE = Duration.ofSeconds(3).toNanos();
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration AFTER_SILENCE = Duration.ofMinutes(1);

    private static final String CHANNEL = "select 'afterword_' || 'afterword.log'::regclass::oid";
    private static final String NOTIFY = "select pg_notify((" + CHANNEL + "), ?)";
    // The server ends the session of a frozen relay, and the lock goes with it.
    private static final String LET_GO_IF_FROZEN = "set idle_session_timeout = '10s'";
    private static final String TRY_LOCK = """
            select case
                when pg_try_advisory_lock('afterword.log'::regclass::oid::integer, 0) then 'MINE'
                when pg_try_advisory_xact_lock_shared('afterword.log'::regclass::oid::integer, 0) then 'NONE'
                else 'OTHER' end
            """;
    private static final String UNLOCK = "select pg_advisory_unlock('afterword.log'::regclass::oid::integer, 0)";

    private static final String RESET = "unlisten *; reset idle_session_timeout";
    // Any statement brings in the notifications that are waiting, and keeps the session alive.
    private static final String HEAR = "select";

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
        // Ends the wait on the socket, and tells the relays that sleep behind this one's lock.
        notifyFromElsewhere("closing");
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
        var doorbell = new NotificationListener(connection);
        String channel = Sql.query(connection, database.sql(CHANNEL), row -> row.getString(1))
                .get(0);
        Sql.run(connection, "listen " + channel);
        try {
            if (!hears(connection, doorbell)) {
                return false;
            }
            Sql.run(connection, LET_GO_IF_FROZEN);
            serve(connection, doorbell);
            return true;
        } finally {
            // On a broken connection this fails through the pool's wrapper, which tells the pool to drop it.
            Sql.run(connection, database.sql(holder == Holder.MINE ? UNLOCK + "; " + RESET : RESET));
        }
    }

    // Behind a transaction pooler the lock would leak, and there a notification from elsewhere never arrives.
    private boolean hears(Connection connection, NotificationListener doorbell) throws SQLException {
        String word = UUID.randomUUID().toString();
        notifyFromElsewhere(word);
        long until = System.nanoTime() + TEST_PATIENCE;
        while (!closed && until - System.nanoTime() > 0) {
            if (doorbell.await(SLICE_MILLIS)) {
                Sql.run(connection, HEAR);
                if (doorbell.take().contains(word)) {
                    return true;
                }
            }
        }
        return false;
    }

    // From another thread, so that nothing waits for a pool of one or for a database that is away.
    private void notifyFromElsewhere(String word) {
        Threads.daemon("afterword-notifier", () -> {
                    try {
                        database.run(NOTIFY, word);
                    } catch (AfterwordException e) {
                        LOG.debug("Could not send a notification", e);
                    }
                })
                .start();
    }

    private void serve(Connection connection, NotificationListener doorbell) throws SQLException {
        String tryLock = database.sql(TRY_LOCK);
        String unlock = database.sql(UNLOCK);
        while (!closed) {
            if (!wanted) {
                LockSupport.parkNanos(KEEP_ALIVE);
            }
            if (!wanted) {
                Sql.run(connection, HEAR);
                heard(doorbell);
                continue;
            }
            holder = Sql.query(connection, tryLock, row -> Holder.valueOf(row.getString(1)))
                    .get(0);
            if (!heard(doorbell) && armed()) {
                onWake.run();
                sleep(connection, doorbell);
            }
            Holder was = holder;
            holder = Holder.NONE;
            wanted = false;
            if (was != Holder.NONE) {
                onWake.run();
                Sql.run(connection, was == Holder.MINE ? unlock : HEAR);
                heard(doorbell);
            }
        }
    }

    /** Returns at a notification. Behind another relay's lock it also returns now and then, as that relay may die. */
    private void sleep(Connection connection, NotificationListener doorbell) throws SQLException {
        long lastSpoke = System.nanoTime();
        while (!closed && !doorbell.await(SLICE_MILLIS)) {
            if (System.nanoTime() - lastSpoke > KEEP_ALIVE) {
                Sql.run(connection, HEAR);
                if (heard(doorbell) || holder == Holder.OTHER) {
                    return;
                }
                lastSpoke = System.nanoTime();
            }
        }
    }

    /** Whether any notification has come. Those of writers are empty. */
    private boolean heard(NotificationListener doorbell) throws SQLException {
        List<String> words = doorbell.take();
        if (words.stream().anyMatch(word -> !word.isEmpty())) {
            onOldParcels.run();
            onWake.run();
        }
        return !words.isEmpty();
    }
}
