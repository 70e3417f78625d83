package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogCopy;
import dev.afterword.internal.table.Relation;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/** Finds the position to stream from. The first time, it makes the slot and takes in the rows that are there already. */
final class SlotSetup {
    private static final int FIRST_WITH_FAILOVER_SLOTS = 17;

    private final Capture capture;
    private final Source source;
    private final Relation table;
    private final Mapping mapping;
    private final Checkpoint checkpoint;
    private final SlotGuard guard;

    SlotSetup(Capture capture, Source source, Relation table, Mapping mapping, Checkpoint checkpoint, SlotGuard guard) {
        this.capture = capture;
        this.source = source;
        this.table = table;
        this.mapping = mapping;
        this.checkpoint = checkpoint;
        this.guard = guard;
    }

    /** The caller holds the source's lock. {@code slotReady} runs once no new insert can be missed. */
    long position(Connection replication, Appender appender, Runnable slotReady) throws SQLException {
        Optional<Checkpoint.State> state = checkpoint.read();
        Source.SlotState slot = source.slotState(table);
        if (state.isPresent() && (state.get().position() > 0 || slot.exists())) {
            long stored = state.get().position();
            long position = guard.checkAtStart(state.get(), slot);
            if (stored > 0) {
                appender.transaction(
                        tx -> checkpoint.advance(tx, stored, position, Instant.EPOCH, 0), guard::storeCoverage);
                return position;
            }
        } else {
            prepare(state.isPresent(), slot);
        }
        // A first start that broke off keeps its slot, which may hold rows that are deleted by now. Its snapshot is
        // gone, so rows inserted since then come twice.
        Sql.run(replication, "begin isolation level repeatable read read only");
        long start = slot.exists() ? slot.confirmed() : createSlot(replication);
        slotReady.run();
        appender.transaction(
                tx -> {
                    if (capture.existingRows()) {
                        copyRows(replication, appender, tx);
                    }
                },
                tx -> {
                    checkpoint.advance(tx, 0, start, slot.at(), 0);
                    guard.storeCoverage(tx);
                });
        Sql.run(replication, "commit");
        return start;
    }

    // The outbox's record comes before the slot, so a slot with no record is never this outbox's.
    private void prepare(boolean recorded, Source.SlotState slot) throws SQLException {
        if (slot.exists()) {
            throw new AfterwordException("The replication slot " + source.slot() + " exists, but this outbox has no"
                    + " record of it. If another outbox uses it, give this capture a slot name of its own. If not, run"
                    + " `afterword capture remove`, or removeCapture() in Java.");
        }
        String gap = Coverage.presentGap(source.plain(), table);
        if (gap != null) {
            throw new AfterwordException("Cannot capture " + table.name() + " from the WAL: " + gap);
        }
        if (capture.existingRows()) {
            source.checkReadable(table, rowsQuery());
        }
        if (slot.published() == null) {
            source.publish(table);
        }
        if (!Boolean.TRUE.equals(source.slotState(table).published())) {
            throw new AfterwordException("The publication " + source.slot() + " must be of all inserts to "
                    + table.name() + ", with no row filter or column list, and of no other table: `"
                    + source.publication(table) + ";`");
        }
        if (recorded) {
            checkpoint.delete();
        }
        checkpoint.create(table, null);
        guard.compareCoverage();
    }

    // The transaction takes the slot's snapshot: it sees exactly the rows that the stream will not bring.
    private long createSlot(Connection replication) throws SQLException {
        String options =
                source.serverVersion() >= FIRST_WITH_FAILOVER_SLOTS ? "(SNAPSHOT 'use', FAILOVER)" : "USE_SNAPSHOT";
        String create = "CREATE_REPLICATION_SLOT \"" + source.slot() + "\" LOGICAL pgoutput " + options;
        return Sql.query(replication, create, row -> LogSequenceNumber.valueOf(row.getString("consistent_point")))
                .get(0)
                .asLong();
    }

    // Commit order is not kept anywhere, and the order of the inserting transactions comes closest.
    private String rowsQuery() {
        return "select " + mapping.columns().selectList() + " from " + table.name()
                + " t order by age(t.xmin) desc, t.ctid";
    }

    private void copyRows(Connection replication, Appender appender, Connection tx) throws SQLException {
        CopyOut copy = replication
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("copy (" + rowsQuery() + ") to stdout (format binary)");
        PgOutput.Shape shape = mapping.columns().shape();
        // Sorting a large table may take longer than a transaction is allowed to idle.
        Sql.run(tx, "set local idle_in_transaction_session_timeout = '1h'");
        int skip = LogCopy.HEADER.length;
        for (byte[] data = copy.readFromCopy(); data != null; data = copy.readFromCopy()) {
            ByteBuffer row = ByteBuffer.wrap(data).position(skip);
            skip = 0;
            if (row.getShort() > 0) {
                var values = new byte[shape.names().size()][];
                for (int i = 0; i < values.length; i++) {
                    values[i] = PgOutput.value(row);
                }
                appender.add(mapping.map(shape, values));
            }
            if (appender.isFull()) {
                appender.flush(tx);
            }
        }
    }
}
