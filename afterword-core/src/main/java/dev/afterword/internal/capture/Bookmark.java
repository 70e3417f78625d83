package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the outbox remembers of one slot. A position of 0 stands for none. */
final class Bookmark {
    private static final String READ = """
            select source_oid, coalesce(position - '0/0', 0)::bigint, case when lost then problem end
            from afterword.capture where slot = ?
            """;
    private static final String CREATE =
            "insert into afterword.capture (slot, source_table, source_oid) values (?, ?, ?)";
    // The slot is confirmed on the strength of this commit, so it must be durable.
    private static final String ADVANCE = """
            update afterword.capture
            set position = '0/0'::pg_lsn + ?::numeric, caught_up_at = greatest(caught_up_at, ?), lag_bytes = ?, problem = null
            where slot = ? and coalesce(position - '0/0', 0) = ? and not lost
            returning case when current_setting('synchronous_commit') in ('off', 'local')
                then set_config('synchronous_commit', 'on', true) end
            """;
    private static final String REPORT =
            "update afterword.capture set problem = ?, lost = ? where slot = ? and not lost";
    private static final String DELETE = "delete from afterword.capture where slot = ?";

    private final Database database;
    private final String slot;

    Bookmark(Database database, String slot) {
        this.database = database;
        this.slot = slot;
    }

    /** {@code lost} says why the slot can never be trusted again, if that is so. */
    record State(long tableOid, long position, @Nullable String lost) {}

    Optional<State> read() {
        return database.query(READ, row -> new State(row.getLong(1), row.getLong(2), row.getString(3)), slot).stream()
                .findFirst();
    }

    void create(Relation table) {
        database.run(CREATE, slot, table.name(), table.oid());
    }

    /** Compares and sets, so of two relays that have read the same WAL, only one commits it. */
    void advance(Connection tx, long from, long to, Instant caughtUpAt, long lagBytes) throws SQLException {
        if (Sql.query(tx, database.sql(ADVANCE), row -> true, to, caughtUpAt, lagBytes, slot, from)
                .isEmpty()) {
            throw moved();
        }
    }

    void checkAt(long position) {
        if (read().filter(state -> state.position == position).isEmpty()) {
            throw moved();
        }
    }

    private AfterwordException moved() {
        return new AfterwordException("Another relay has moved the position of slot " + slot);
    }

    void report(String problem, boolean lost) {
        database.run(REPORT, problem, lost, slot);
    }

    boolean delete() {
        return database.run(DELETE, slot) > 0;
    }
}
