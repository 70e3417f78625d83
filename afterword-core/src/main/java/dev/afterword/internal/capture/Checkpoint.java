package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Relation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A capture's row in {@code afterword.capture}: how far it has got, and what status and doctor should say of it. A WAL
 * position of 0 stands for none.
 */
final class Checkpoint {
    private static final String READ = """
            select source_oid, coalesce(position - '0/0', 0)::bigint, case when lost then problem end,
                source_version, publication, partitions
            from afterword.capture where slot = ?
            """;
    private static final String CREATE = """
            insert into afterword.capture as c (slot, source_table, source_oid, index_needed) values (?, ?, ?, ?)
            on conflict (slot) do update set source_oid = excluded.source_oid, index_needed = excluded.index_needed
            where (c.source_oid, c.index_needed) is distinct from (excluded.source_oid, excluded.index_needed)
            """;
    // The slot is confirmed on the strength of this commit, so it must be durable.
    private static final String ADVANCE = """
            update afterword.capture set position = '0/0'::pg_lsn + ?::numeric,
                caught_up_at = greatest(caught_up_at, ?::timestamptz), lag_bytes = ?, problem = null
            where slot = ? and coalesce(position - '0/0', 0) = ? and not lost
            returning case when current_setting('synchronous_commit') in ('off', 'local')
                then set_config('synchronous_commit', 'on', true) end
            """;
    private static final String POLLED = """
            update afterword.capture set caught_up_at = greatest(caught_up_at, ?::timestamptz), problem = null
            where slot = ?
            """;
    private static final String REMEMBER = """
            update afterword.capture
            set source_version = ?, publication = ?, partitions = ?::text[], alarm = coalesce(alarm, ?) where slot = ?
            """;
    private static final String REPORT =
            "update afterword.capture set problem = ?, lost = ? where slot = ? and not lost";
    private static final String DELETE = "delete from afterword.capture where slot = ?";

    private final Database database;
    private final String name;

    /** The name is that of the slot, or else {@link PollSession#nameOf}. */
    Checkpoint(Database database, String name) {
        this.database = database;
        this.name = name;
    }

    /**
     * The stored row.
     *
     * @param lost why the slot cannot be trusted, if that is so
     * @param coverage as it was last seen; null until it has been
     */
    record State(
            long tableOid,
            long position,
            @Nullable String lost,
            @Nullable Coverage coverage) {}

    Optional<State> read() {
        return database.query(READ, Checkpoint::state, name).stream().findFirst();
    }

    private static State state(ResultSet row) throws SQLException {
        Coverage coverage = row.getObject(4) == null
                ? null
                : new Coverage(row.getInt(4), row.getString(5), List.of((String[])
                        row.getArray(6).getArray()));
        return new State(row.getLong(1), row.getLong(2), row.getString(3), coverage);
    }

    /** {@code indexNeeded} is the statement that would make polling fast, if it is not. */
    void create(Relation table, @Nullable String indexNeeded) {
        database.run(CREATE, name, table.name(), table.oid(), indexNeeded);
    }

    /** Compares and sets, so of two relays that have read the same WAL, only one commits it. */
    void advance(Connection tx, long from, long to, Instant caughtUpAt, long lagBytes) throws SQLException {
        if (Sql.query(tx, database.sql(ADVANCE), row -> true, to, caughtUpAt, lagBytes, name, from)
                .isEmpty()) {
            throw moved();
        }
    }

    /** Records that polling works, and when it last left no row behind. */
    void polled(Connection tx, Instant caughtUpAt) throws SQLException {
        Sql.run(tx, database.sql(POLLED), caughtUpAt, name);
    }

    /** An alarm stays until an operator acknowledges it. */
    void remember(Connection tx, Coverage coverage, @Nullable String alarm) throws SQLException {
        String[] partitions = coverage.partitions().toArray(String[]::new);
        Sql.run(tx, database.sql(REMEMBER), coverage.serverVersion(), coverage.publication(), partitions, alarm, name);
    }

    /** The statement by which an operator says that they have dealt with an alarm. */
    String acknowledgement() {
        return database.sql("select afterword.acknowledge_capture('") + name + "');";
    }

    void checkAt(long position) {
        if (read().filter(state -> state.position == position).isEmpty()) {
            throw moved();
        }
    }

    private AfterwordException moved() {
        return new AfterwordException("Another relay has moved the position of slot " + name);
    }

    void report(String problem, boolean lost) {
        database.run(REPORT, problem, lost, name);
    }

    boolean delete() {
        return database.run(DELETE, name) > 0;
    }
}
