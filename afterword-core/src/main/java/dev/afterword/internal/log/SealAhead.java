package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seals the next part of a large backlog on a second connection, while the relay reads the part before. */
final class SealAhead {
    private static final Logger LOG = LoggerFactory.getLogger(SealAhead.class);
    private static final String SEAL =
            "begin isolation level read committed; select sealed from afterword.seal(?); commit";

    private final Database database;
    private final int limit;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile boolean behind;

    SealAhead(Database database, int limit) {
        this.database = database;
        this.limit = limit;
    }

    /** Starts a pass if the relay's own pass, or the last one here, left rows unsealed. */
    void after(int sealedByRelay) {
        if ((sealedByRelay == limit || behind) && running.compareAndSet(false, true)) {
            Threads.daemon("afterword-sealer", this::seal).start();
        }
    }

    private void seal() {
        try {
            behind = false;
            behind = database.query(SEAL, row -> row.getInt("sealed"), limit).get(0) == limit;
        } catch (AfterwordException e) {
            LOG.debug("Could not seal ahead; the relay's own pass will", e);
        } finally {
            running.set(false);
        }
    }
}
