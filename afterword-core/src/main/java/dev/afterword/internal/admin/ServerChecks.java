package dev.afterword.internal.admin;

import dev.afterword.admin.Admin.Finding;
import dev.afterword.internal.db.Database;
import dev.afterword.support.Durations;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks PostgreSQL itself for what endangers an outbox: unsafe settings, locks, old snapshots and idle slots. */
record ServerChecks(Database database) {
    private static final Duration LONG_OPEN = Duration.ofMinutes(1);
    private static final long FAR_BEHIND = 100_000;
    private static final long MUCH_WAL = 1L << 30;

    private static final String OFF = """
            select name from pg_settings where name in ('fsync', 'autovacuum') and setting = 'off'
            """;
    // A session's statement is left out, as it can hold a secret. Other roles' start times may be hidden.
    // A transaction that has written, in any database, holds back every later snapshot, so it is named before those.
    private static final String OLDEST_HOLDER = """
            select who, remedy, behind, coalesce(date_part('epoch', now() - since), 0) as seconds from (
                select format('Session %s (role %s, application %L)', pid, usename, application_name) as who,
                    format('End its transaction, or run: select pg_terminate_backend(%s);', pid) as remedy,
                    greatest(age(backend_xmin) * (datname = current_database())::integer, age(backend_xid)) as behind,
                    age(backend_xid) as writing, xact_start as since
                from pg_stat_activity
                where pid <> pg_backend_pid() and usename is not null
                    and (datname = current_database() or backend_xid is not null)
                union all
                select format('The prepared transaction %L', gid),
                    format('Have its coordinator finish it, or run in database %I: rollback prepared %L;', database, gid),
                    age(transaction), age(transaction), prepared
                from pg_prepared_xacts
                union all
                select format('The standby %L', application_name), ?, age(backend_xmin), null, null
                from pg_stat_activity where datname is null and usename is not null
                union all
                select 'The replication slot ' || slot_name,
                    case when active then ? else format('Start its standby, or run: select pg_drop_replication_slot(%L);', slot_name) end,
                    age(xmin), null, null
                from pg_replication_slots) holders
            where behind is not null order by behind desc, writing desc nulls last, since limit 1
            """;
    private static final String ON_STANDBY =
            "End the long query on the standby, or turn hot_standby_feedback off there.";
    private static final String SLOTS = """
            select slot_name, active, wal_status = 'lost' as lost, greatest(head - restart_lsn, 0) as bytes,
                pg_size_pretty(greatest(head - restart_lsn, 0)) as size
            from pg_replication_slots, (%s) wal order by slot_name
            """.formatted(StatusReader.WAL_HEAD);

    // Pruning takes such a lock for a moment, so a young transaction is left out.
    private static final String LOCK_HOLDERS = """
            select pid, usename, application_name, string_agg(distinct relation::regclass::text, ', ') as tables
            from pg_locks join pg_class c on c.oid = relation left join pg_stat_activity using (pid)
            where granted and mode in ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
                and locktype = 'relation' and database = (select oid from pg_database where datname = current_database())
                and c.relkind in ('r', 'p') and coalesce(xact_start < now() - interval '2 seconds', true)
                and (c.relnamespace = (select oid from pg_namespace where nspname = ?) or c.oid = to_regclass(?))
            group by 1, 2, 3 order by 1 limit 5
            """;

    /** The sessions that have locked writers out of the schema's tables, or out of this table of the user's. */
    List<Finding> lockHolders(@Nullable String table) {
        return database.query(
                LOCK_HOLDERS,
                row -> Finding.problem(
                        "locks",
                        "Session " + row.getInt("pid") + " (role " + row.getString("usename") + ", application '"
                                + row.getString("application_name") + "') has locked " + row.getString("tables") + ".",
                        "End its transaction, or run: select pg_terminate_backend(" + row.getInt("pid") + ");"),
                database.schema(),
                table);
    }

    List<Finding> settings() {
        List<Finding> findings = database.query(OFF, row -> {
            String name = row.getString(1);
            String remedy = "Run: alter system set " + name + " = on; select pg_reload_conf();";
            return name.equals("fsync")
                    ? Finding.problem("server", "fsync is off, so a power cut can lose committed messages.", remedy)
                    : Finding.warning("server", "autovacuum is off, so the tables grow and claims slow down.", remedy);
        });
        return findings.isEmpty() ? List.of(Finding.ok("server", "fsync and autovacuum are on.")) : findings;
    }

    List<Finding> vacuum() {
        List<Finding> findings = database.query(
                OLDEST_HOLDER,
                row -> {
                    var open = Duration.ofSeconds((long) Math.max(0, row.getDouble("seconds")));
                    long behind = row.getLong("behind");
                    String extent = behind + " transactions behind"
                            + (open.isZero() ? "" : ", and open for " + Durations.format(open));
                    return open.compareTo(LONG_OPEN) >= 0 || behind >= FAR_BEHIND
                            ? Finding.warning(
                                    "vacuum",
                                    row.getString("who") + " holds vacuum back: it is " + extent + ".",
                                    row.getString("remedy"))
                            : Finding.ok(
                                    "vacuum",
                                    row.getString("who") + " has the oldest snapshot, which is " + extent + ".");
                },
                ON_STANDBY,
                ON_STANDBY);
        return findings.isEmpty() ? List.of(Finding.ok("vacuum", "Nothing holds vacuum back.")) : findings;
    }

    List<Finding> slots() {
        List<Finding> findings = database.query(SLOTS, ServerChecks::slot);
        return findings.isEmpty() ? List.of(Finding.ok("slots", "There is no replication slot.")) : findings;
    }

    private static Finding slot(ResultSet row) throws SQLException {
        String name = row.getString("slot_name");
        String slot = "The replication slot " + name;
        String drop = "select pg_drop_replication_slot('" + name + "');";
        if (row.getBoolean("lost")) {
            return Finding.problem(
                    "slots",
                    slot + " has lost WAL that its reader needed.",
                    "Recover what was written since it stopped from the source table, then run: " + drop);
        }
        String holds = " holds " + row.getString("size") + " of WAL.";
        boolean much = row.getLong("bytes") >= MUCH_WAL;
        if (!row.getBoolean("active")) {
            return new Finding(
                    much ? Finding.Level.PROBLEM : Finding.Level.WARNING,
                    "slots",
                    slot + " has no reader, and" + holds,
                    "Start its reader. If it is no longer wanted, run: " + drop);
        }
        return much
                ? Finding.warning(
                        "slots",
                        slot + " is read, but" + holds,
                        "Find out why its reader is behind, before the disk fills.")
                : Finding.ok("slots", slot + " is read, and" + holds);
    }
}
