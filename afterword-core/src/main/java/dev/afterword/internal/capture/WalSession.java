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
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Captures a table's inserts from the WAL, over one replication connection. A transaction of the log holds whole
 * transactions of the source and the position after them. The slot is confirmed only up to a position that the log has
 * committed, so a crash at any point loses and repeats nothing.
 */
final class WalSession implements Session, PgOutput.Listener {
    private static final long HEARTBEAT_INTERVAL = Duration.ofSeconds(1).toNanos();
    /** How long rows that keep coming may gather before they are appended. */
    private static final long GATHER = Duration.ofMillis(10).toNanos();
    /** Behind a backlog nobody waits for one row, and large appends are cheaper. */
    private static final long GATHER_BACKLOG = Duration.ofMillis(100).toNanos();

    /** A reader that keeps up with a backlog would wake for every row, so it lets the socket fill for this long. */
    private static final long REFILL_PAUSE = Duration.ofMillis(2).toNanos();

    private static final long SHORTEST_PAUSE = 50_000;
    private static final long LONGEST_IDLE_PAUSE = Duration.ofMillis(5).toNanos();
    private static final Duration STANDBY_PAUSE = Duration.ofMillis(250);

    private final Source source;
    private final Relation table;
    private final Mapping mapping;
    private final Checkpoint checkpoint;
    private final Appender appender;
    private final SlotGuard guard;
    private final SlotSetup setup;
    private final Connection replication;
    private final PgOutput parser = new PgOutput(this);
    private final long endAtStart;
    private @Nullable WalStream stream;
    private int timesStoodBy;

    /** The position that the log has committed. */
    private long stored;
    /** The position after the rows in hand. */
    private long read;

    private boolean midTransaction;
    private Instant caughtUpAt = Instant.EPOCH;
    private Source.SlotState latest;
    /** The oldest reading of the slot whose WAL has not all been read yet. Lag counts from there. */
    private Source.SlotState goal;

    private long heartbeatDueAt = System.nanoTime();
    private long lastRowAt = System.nanoTime();

    /** Throws, with the remedy, if the server, the role or the table will not do. */
    WalSession(Capture capture, Source source, Database log) throws SQLException {
        this.source = source;
        table = source.table();
        mapping = new Mapping(capture, source.database(), table);
        replication = source.replication();
        checkpoint = new Checkpoint(log, source.slot());
        appender = new Appender(log);
        guard = new SlotGuard(source, table, checkpoint);
        setup = new SlotSetup(capture, source, table, mapping, checkpoint, guard);
        latest = source.slotState(table);
        goal = latest;
        endAtStart = latest.flushed();
    }

    @Override
    public Duration step(Runnable ready) throws SQLException {
        if (stream == null) {
            if (!source.tryLock(replication)) {
                if (source.slotState(table).confirmed() > 0) {
                    ready.run();
                }
                timesStoodBy++;
                return STANDBY_PAUSE;
            }
            stored = setup.position(replication, appender, ready);
            read = stored;
            stream = new WalStream(replication, source.slot(), stored);
            ready.run();
        }
        WalStream open = stream;
        boolean drained = gather(open, false);
        read = midTransaction ? read : Math.max(read, open.serverPosition());
        boolean idle = appender.isEmpty() && !midTransaction;
        if (heartbeatIfDue(open) || !idle) {
            appender.transaction(tx -> finishTransaction(open, tx), this::advance);
            stored = read;
            open.confirm(stored);
        }
        // The stream is polled, and the longer it has been idle the less often.
        lastRowAt = idle ? lastRowAt : System.nanoTime();
        return Duration.ofNanos(drained ? Math.min(LONGEST_IDLE_PAUSE, (System.nanoTime() - lastRowAt) / 100) : 0);
    }

    // The lock is tried twice, as the server may need a moment to end the connection of the drain before.
    @Override
    public boolean hasCaughtUp() {
        return stream == null ? timesStoodBy > 1 : read >= endAtStart;
    }

    /** Reads until there is enough to append or a heartbeat is due. Returns whether the stream has no more for now. */
    private boolean gather(WalStream open, boolean untilCommit) throws SQLException {
        long began = System.nanoTime();
        while (!appender.isFull()) {
            ByteBuffer message = open.next();
            if (message != null) {
                parser.read(message);
                if (midTransaction) {
                    continue;
                }
            }
            long now = System.nanoTime();
            boolean backlog = Math.max(read, open.serverPosition()) < latest.flushed();
            boolean enough = backlog ? now - began > GATHER_BACKLOG : message == null || now - began > GATHER;
            if (now - heartbeatDueAt >= 0 || (!midTransaction && (enough || untilCommit))) {
                return message == null;
            }
            if (message == null) {
                LockSupport.parkNanos(backlog ? REFILL_PAUSE : SHORTEST_PAUSE);
            }
        }
        return false;
    }

    // A transaction of any size goes through in pieces.
    private void finishTransaction(WalStream open, Connection tx) throws SQLException {
        while (midTransaction) {
            if (heartbeatIfDue(open) || appender.isFull()) {
                appender.flush(tx);
                open.heartbeat();
            }
            gather(open, true);
        }
    }

    // Once a second it asks over another connection, which notices what a silent stream does not show.
    private boolean heartbeatIfDue(WalStream open) throws SQLException {
        if (System.nanoTime() - heartbeatDueAt < 0) {
            return false;
        }
        latest = source.slotState(table);
        guard.checkWhileReading(stored, latest);
        if (latest.reader() == 0) {
            throw new AfterwordException("The server has ended the replication stream");
        }
        open.heartbeat();
        heartbeatDueAt = System.nanoTime() + HEARTBEAT_INTERVAL;
        return true;
    }

    private void advance(Connection tx) throws SQLException {
        if (read >= goal.flushed()) {
            Instant at = read >= latest.flushed() ? latest.at() : goal.at();
            caughtUpAt = at.isAfter(caughtUpAt) ? at : caughtUpAt;
            goal = latest;
        }
        checkpoint.advance(tx, stored, read, caughtUpAt, Math.max(0, latest.flushed() - read));
        guard.storeCoverage(tx);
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
