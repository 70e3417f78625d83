package dev.afterword.internal.capture;

import dev.afterword.internal.table.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that no insert is missed in silence. Where the stream can no longer bring the table's inserts, it stops
 * capture with {@link SlotLost}. Where it still brings them but some may have been left out, it raises an alarm and lets
 * capture go on.
 */
final class SlotGuard {
    private final Source source;
    private final Relation table;
    private final Checkpoint checkpoint;
    private @Nullable Coverage coverage;
    private @Nullable String alarm;
    private boolean unstored;

    SlotGuard(Source source, Relation table, Checkpoint checkpoint) {
        this.source = source;
        this.table = table;
        this.checkpoint = checkpoint;
    }

    /** Checks what happened while no relay read the slot, and returns the position to go on from. */
    long checkAtStart(Checkpoint.State state, Source.SlotState slot) throws SQLException {
        if (state.lost() != null) {
            throw new SlotLost(state.lost());
        }
        // pg_upgrade makes the slot and the catalog anew, and does so only if the slot has been read to its end.
        Coverage before = state.coverage();
        boolean upgraded = before != null && before.serverVersion() != source.serverVersion();
        boolean moved = slot.confirmed() > state.position() || state.position() > slot.flushed();
        long position = upgraded && moved && state.position() > 0 ? slot.confirmed() : state.position();
        coverage = upgraded ? null : before;
        check(state.tableOid(), state.position(), position, slot);
        return position;
    }

    void checkWhileReading(long position, Source.SlotState slot) throws SQLException {
        check(source.table().oid(), position, position, slot);
    }

    /** Stores what the checks have found, if that is new. It goes with the position, so neither is stored alone. */
    void storeCoverage(Connection tx) throws SQLException {
        if (unstored && coverage != null) {
            checkpoint.remember(tx, coverage, alarm);
            unstored = false;
            alarm = null;
        }
    }

    private void check(long tableOid, long stored, long position, Source.SlotState slot) throws SQLException {
        String cause = whyLost(tableOid, position, slot);
        if (cause != null) {
            // A relay that froze judges by a position that the one which took over has long passed.
            checkpoint.checkAt(stored);
            throw SlotLost.because(source.slot(), cause);
        }
        compareCoverage();
    }

    void compareCoverage() throws SQLException {
        Coverage now = Coverage.read(source.plain(), source.slot(), table);
        String gap = Coverage.presentGap(source.plain(), table);
        if (gap == null && coverage != null) {
            gap = now.gapSince(coverage, source.plain(), table);
        }
        if (gap != null && alarm == null) {
            alarm = "Rows of " + table.name() + " may have been missed: " + gap + ". Capture goes on. Insert the missed"
                    + " rows again, if there are any, and then run `" + checkpoint.acknowledgement() + "`";
        }
        unstored |= gap != null || !now.equals(coverage);
        coverage = now;
    }

    private @Nullable String whyLost(long tableOid, long position, Source.SlotState slot) {
        if (tableOid != table.oid()) {
            return "it was made for another table, as when " + table.name() + " is swapped, or dropped and made again";
        } else if (!slot.exists()) {
            return "it was dropped, or did not survive a failover, an upgrade or a restore";
        } else if (slot.invalidated()) {
            return "the server has removed WAL that it needed (see max_slot_wal_keep_size and"
                    + " idle_replication_slot_timeout)";
        } else if (!Boolean.TRUE.equals(slot.published())) {
            return "its publication or its table was dropped or changed";
        } else if (position > 0 && slot.confirmed() > position) {
            return "it is ahead of the outbox, so something else has read it, or the outbox was restored. If you know"
                    + " that it passed no insert, run `" + checkpoint.acknowledgement() + "` and ignore the rest";
        }
        return position > slot.flushed() ? "the outbox is ahead of the server's WAL, so the server was restored" : null;
    }
}
