package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Seals the next part of a large backlog on a second connection, while the relay reads the part before. Sealing reads
 * each row too, so doing both in turn would leave one of the server's processors idle.
 */
final class SealAhead {
    private static final Logger LOG = LoggerFactory.getLogger(SealAhead.class);
    private static final String SEAL =
            "begin isolation level read committed; select sealed > 0 and more from afterword.seal(?::integer); commit";

    private final Database database;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile boolean behind;

    SealAhead(Database database) {
        this.database = database;
    }

    /** Starts a seal of this many rows if the relay's own seal, or the last one here, left some unsealed. */
    void after(LogPass pass, int limit) {
        if (((pass.sealed > 0 && pass.moreToSeal) || behind) && running.compareAndSet(false, true)) {
            Threads.daemon("afterword-sealer", () -> seal(limit)).start();
        }
    }

    private void seal(int limit) {
        try {
            behind = false;
            behind = database.query(SEAL, row -> row.getBoolean(1), limit).get(0);
        } catch (AfterwordException e) {
            LOG.debug("Could not seal ahead; the relay's own pass will", e);
        } finally {
            running.set(false);
        }
    }
}
