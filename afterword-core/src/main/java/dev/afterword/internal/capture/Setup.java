package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogCopy;
import dev.afterword.internal.table.Relation;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/** Finds the position to stream from: it checks the slot or, the first time, makes it and takes in the existing rows. */
final class Setup {
    private static final int FIRST_WITH_FAILOVER_SLOTS = 17;

    private final Capture capture;
    private final Source source;
    private final Relation table;
    private final Mapping mapping;
    private final Bookmark bookmark;

    Setup(Capture capture, Source source, Relation table, Mapping mapping, Bookmark bookmark) {
        this.capture = capture;
        this.source = source;
        this.table = table;
        this.mapping = mapping;
        this.bookmark = bookmark;
    }

    /** The caller holds the source's lock. {@code slotReady} runs once no new insert can be missed. */
    long position(Connection replication, Appender appender, Runnable slotReady) throws SQLException {
        Optional<Bookmark.State> state = bookmark.read();
        Source.Look look = source.look(table);
        if (state.isPresent() && (state.get().position() > 0 || look.exists())) {
            checkIntact(state.get(), look);
            if (state.get().position() > 0) {
                return state.get().position();
            }
        } else {
            prepare(state.isPresent(), look);
        }
        // A first start that broke off keeps its slot, which may hold rows that are deleted by now. Its snapshot is
        // gone, so rows inserted since then come twice.
        Sql.run(replication, "begin isolation level repeatable read read only");
        long start = look.exists() ? look.confirmed() : createSlot(replication);
        slotReady.run();
        appender.transaction(
                tx -> {
                    if (capture.existingRows()) {
                        copyRows(replication, appender, tx);
                    }
                },
                tx -> bookmark.advance(tx, 0, start, look.at(), 0));
        Sql.run(replication, "commit");
        return start;
    }

    /** Throws unless the slot has every insert after the stored position. */
    void checkIntact(Bookmark.State state, Source.Look look) {
        String cause = null;
        if (state.lost() != null) {
            throw new SlotLost(state.lost());
        } else if (state.tableOid() != table.oid()) {
            cause = "it was made for another table, or " + table.name() + " was dropped and made again";
        } else if (!look.exists()) {
            cause = "it was dropped, or did not survive a failover or a restore";
        } else if (look.invalidated()) {
            cause =
                    "the server has removed WAL that it needed (see max_slot_wal_keep_size and idle_replication_slot_timeout)";
        } else if (!Boolean.TRUE.equals(look.published())) {
            cause = "its publication or its table was dropped or changed";
        } else if (state.position() > 0 && look.confirmed() > state.position()) {
            cause = "it is ahead of the outbox, so something else has read it, or the outbox was restored";
        } else if (state.position() > look.flushed()) {
            cause = "the outbox is ahead of the server's WAL, so the server was restored";
        }
        if (cause != null) {
            // A relay that froze judges by a position that the one which took over has long passed.
            bookmark.checkAt(state.position());
            throw SlotLost.because(source.slot(), cause);
        }
    }

    // The outbox's record comes before the slot, so a slot with no record is never this outbox's.
    private void prepare(boolean recorded, Source.Look look) throws SQLException {
        if (look.exists()) {
            throw new AfterwordException("The replication slot " + source.slot() + " exists, but this outbox has no"
                    + " record of it. If another outbox uses it, give this capture a slot name of its own. If not, run"
                    + " `afterword capture remove`, or removeCapture() in Java.");
        }
        if (capture.existingRows()) {
            source.checkReadable(table, rowsQuery());
        }
        if (look.published() == null) {
            source.publish(table);
        }
        if (!Boolean.TRUE.equals(source.look(table).published())) {
            throw new AfterwordException("The publication " + source.slot() + " must be of the inserts to "
                    + table.name() + " and no other table, not even one that inherits from it: `"
                    + source.publication(table) + ";`");
        }
        if (recorded) {
            bookmark.delete();
        }
        bookmark.create(table);
    }

    // The transaction takes the slot's snapshot: it sees exactly the rows that the stream will not bring.
    private long createSlot(Connection replication) throws SQLException {
        String options = replication.getMetaData().getDatabaseMajorVersion() >= FIRST_WITH_FAILOVER_SLOTS
                ? "(SNAPSHOT 'use', FAILOVER)"
                : "USE_SNAPSHOT";
        String create = "CREATE_REPLICATION_SLOT \"" + source.slot() + "\" LOGICAL pgoutput " + options;
        return Sql.query(replication, create, row -> LogSequenceNumber.valueOf(row.getString("consistent_point")))
                .get(0)
                .asLong();
    }

    // format() writes a value as the stream does; a cast to text does not always. Commit order is not kept anywhere,
    // and the order of the inserting transactions comes closest.
    private String rowsQuery() {
        return mapping.columns().stream()
                        .map(column ->
                                "case when %1$s is not null then format('%%s', %1$s) end".formatted(column.quoted()))
                        .collect(Collectors.joining(", ", "select ", " from "))
                + table.name() + " order by age(xmin) desc, ctid";
    }

    private void copyRows(Connection replication, Appender appender, Connection tx) throws SQLException {
        CopyOut copy = replication
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("copy (" + rowsQuery() + ") to stdout (format binary)");
        PgOutput.Shape shape = mapping.ownShape();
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
