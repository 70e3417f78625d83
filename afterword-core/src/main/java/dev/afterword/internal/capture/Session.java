package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.table.Relation;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Captures over one connection, until anything fails. A transaction of the log holds whole transactions of the source
 * and the position after them, and the slot is confirmed only up to a position that the log has committed.
 */
final class Session implements PgOutput.Listener {
    private static final long BEAT = Duration.ofSeconds(1).toNanos();
    /** How long rows that keep coming may gather before they are appended. */
    private static final long GATHER = Duration.ofMillis(10).toNanos();

    private static final long LONGEST_PAUSE = Duration.ofMillis(5).toNanos();
    private static final long STANDBY_PAUSE = Duration.ofMillis(250).toNanos();

    private final Source source;
    private final Relation table;
    private final Mapping mapping;
    private final Bookmark bookmark;
    private final Appender appender;
    private final Setup setup;
    private final Connection replication;
    private final PgOutput parser = new PgOutput(this);
    private @Nullable PGReplicationStream stream;

    /** The position in the log, and the one that the rows in hand would move it to. */
    private long stored;

    private long read;
    private boolean midTransaction;
    private Instant caughtUpAt = Instant.EPOCH;
    private Source.Look latest;
    /** The oldest look whose WAL has not all been read yet. */
    private Source.Look goal;

    private long beatAt;
    private long lastRowAt = System.nanoTime();

    /** Throws, with the remedy, if the server, the role or the table will not do. */
    Session(Capture capture, Source source, Database log) throws SQLException {
        this.source = source;
        table = source.table();
        mapping = new Mapping(capture, source.database(), table);
        replication = source.replication();
        bookmark = new Bookmark(log, source.slot());
        appender = new Appender(log);
        setup = new Setup(capture, source, table, mapping, bookmark);
        latest = source.look(table);
        goal = latest;
        beatAt = System.nanoTime();
    }

    /** Appends what has arrived, or else returns true: this relay stands by for another. */
    boolean step(Runnable slotReady) throws SQLException {
        if (stream == null) {
            if (!source.tryLock(replication)) {
                if (source.look(table).confirmed() > 0) {
                    slotReady.run();
                }
                LockSupport.parkNanos(STANDBY_PAUSE);
                return true;
            }
            stored = setup.position(replication, appender, slotReady);
            read = stored;
            stream = open();
            slotReady.run();
        }
        PGReplicationStream open = stream;
        gather(open, false);
        // Where the server has got to. With no transaction under way, it has sent all that committed before there.
        read = midTransaction ? read : Math.max(read, open.getLastReceiveLSN().asLong());
        boolean beat = beat();
        if (beat || midTransaction || !appender.isEmpty()) {
            appender.transaction(tx -> finishTransaction(open, tx), this::advance);
            stored = read;
            open.setFlushedLSN(LogSequenceNumber.valueOf(stored));
            open.setAppliedLSN(LogSequenceNumber.valueOf(stored));
        }
        if (beat) {
            open.forceUpdateStatus();
        }
        return false;
    }

    /** The end of the source's WAL when it was last looked at. */
    long endOfWal() {
        return latest.flushed();
    }

    /** All that committed before this position is in the log. */
    boolean hasAppended(long position) {
        return stream != null && appender.isEmpty() && read >= position;
    }

    private PGReplicationStream open() throws SQLException {
        return replication
                .unwrap(PGConnection.class)
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName('"' + source.slot() + '"')
                .withStartPosition(LogSequenceNumber.valueOf(stored))
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", source.slot())
                .withStatusInterval(1, TimeUnit.SECONDS)
                .withAutomaticFlush(false)
                .start();
    }

    // Returns when there is enough to append, or a beat is due.
    private void gather(PGReplicationStream open, boolean toCommit) throws SQLException {
        long began = System.nanoTime();
        while (!appender.isFull()) {
            ByteBuffer message = open.readPending();
            if (message != null) {
                parser.read(message);
                if (midTransaction) {
                    continue;
                }
            } else if (open.isClosed()) {
                throw new AfterwordException("The server has ended the replication stream");
            }
            long now = System.nanoTime();
            boolean waitedEnough = message == null || toCommit || now - began > GATHER;
            if (now - beatAt >= 0 || (!midTransaction && waitedEnough)) {
                pauseIfIdle(message == null, now);
                return;
            }
        }
    }

    // The driver cannot wait for a message with a timeout, so an idle stream is polled, ever less often.
    private void pauseIfIdle(boolean silent, long now) {
        if (!appender.isEmpty()) {
            lastRowAt = now;
        } else if (silent) {
            LockSupport.parkNanos(Math.min(LONGEST_PAUSE, (now - lastRowAt) / 100));
        }
    }

    // A transaction of any size goes through in pieces.
    private void finishTransaction(PGReplicationStream open, Connection tx) throws SQLException {
        while (midTransaction) {
            if (beat() || appender.isFull()) {
                appender.flush(tx);
            }
            gather(open, true);
        }
    }

    // Once a second it asks over another connection, which notices what a silent stream does not show.
    private boolean beat() throws SQLException {
        if (System.nanoTime() - beatAt < 0) {
            return false;
        }
        latest = source.look(table);
        setup.checkIntact(new Bookmark.State(table.oid(), stored, null), latest);
        if (latest.reader() == 0) {
            throw new AfterwordException("The server has ended the replication stream");
        }
        beatAt = System.nanoTime() + BEAT;
        return true;
    }

    private void advance(Connection tx) throws SQLException {
        if (read >= goal.flushed()) {
            Instant at = read >= latest.flushed() ? latest.at() : goal.at();
            caughtUpAt = at.isAfter(caughtUpAt) ? at : caughtUpAt;
            goal = latest;
        }
        bookmark.advance(tx, stored, read, caughtUpAt, Math.max(0, latest.flushed() - read));
    }

    @Override
    public void begin() {
        midTransaction = true;
    }

    @Override
    public void insert(PgOutput.Shape shape, byte[][] values) {
        appender.add(mapping.map(shape, values));
    }

    @Override
    public void commit(long end, Instant at) {
        midTransaction = false;
        read = Math.max(read, end);
        caughtUpAt = at;
    }
}
