package dev.afterword.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Relation;
import dev.afterword.internal.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** Connects to the database that has the captured table, and manages the publication and the slot there. */
final class Source implements AutoCloseable {
    private static final String NO_RIGHT = "42501";
    private static final int LONGEST_NAME = 63;
    private static final int HASH_DIGITS = 8;

    private static final String SERVER = """
            select current_setting('wal_level'), quote_ident(current_user)
            """;
    // The timeouts let a standby take over from a relay that is frozen or cut off. The rest fixes how values are
    // written.
    private static final String SETTINGS = """
            set wal_sender_timeout = '30s'; set idle_session_timeout = '60s'; set tcp_user_timeout = '60s';
            set idle_in_transaction_session_timeout = '60s'; set statement_timeout = 0; set row_security = off;
            set timezone = 'UTC'; set bytea_output = 'hex'
            """;
    private static final String LOCK = "select pg_try_advisory_lock(hashtext('afterword capture'), hashtext(?))";
    // Row filters and column lists came with PostgreSQL 15, so their columns are read in a way that 14 allows too.
    private static final String SLOT = """
            select now(), (pg_current_wal_flush_lsn() - '0/0')::bigint,
                coalesce(confirmed_flush_lsn - '0/0', 0)::bigint, slot_name is not null, wal_status = 'lost', active_pid,
                (select pubinsert and array[?::oid] = array(
                        select c.oid from pg_publication_tables t
                        join pg_namespace n on nspname = schemaname join pg_class c on relnamespace = n.oid and relname = tablename
                        where t.pubname = p.pubname) and exists (
                        select from pg_publication_rel r where prpubid = p.oid
                            and num_nonnulls(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') = 0)
                    from pg_publication p where pubname = name)
            from (values (?::name)) wanted (name) left join pg_replication_slots on slot_name = name
            """;
    // Publishing updates or deletes would make them fail on a table with no replica identity.
    private static final String PUBLISH =
            "create publication \"%s\" for table %s with (publish = 'insert', publish_via_partition_root = true)";
    private static final String DROP_SLOT = """
            select pg_drop_replication_slot(slot_name) from pg_replication_slots
            where slot_name = ? and database = current_database()
            """;
    private static final String HAS_PUBLICATION = "select from pg_publication where pubname = ?";

    private final Capture capture;
    private final List<Connection> connections = new CopyOnWriteArrayList<>();
    private final Connection plain;
    private final String database;
    private final String slot;

    Source(Capture capture) throws SQLException {
        this.capture = capture;
        var properties = new Properties();
        PGProperty.SOCKET_TIMEOUT.set(properties, 30);
        plain = connect(properties);
        database = plain.getCatalog();
        slot = capture.slot() == null ? defaultSlot(database, new TableName(capture.table())) : capture.slot();
    }

    /**
     * The server and the slot at one moment.
     *
     * @param flushed the end of the WAL
     * @param confirmed 0 unless the slot is there and ready
     * @param reader the process that reads the slot, or 0
     * @param published whether the publication is of just this table's inserts; null if there is none
     */
    record SlotState(
            Instant at,
            long flushed,
            long confirmed,
            boolean exists,
            boolean invalidated,
            int reader,
            @Nullable Boolean published) {}

    // Slots belong to the server, so the name tells databases apart.
    private static String defaultSlot(String database, TableName table) {
        String wanted = ("afterword_" + database + "_" + table.bare()).toLowerCase(Locale.ROOT);
        String name = wanted.replaceAll("[^a-z0-9_]", "_");
        return name.equals(wanted) && name.length() <= LONGEST_NAME
                ? name
                : name.substring(0, Math.min(name.length(), LONGEST_NAME - HASH_DIGITS))
                        + "%08x".formatted(wanted.hashCode());
    }

    String slot() {
        return slot;
    }

    String database() {
        return database;
    }

    /** A connection for ordinary queries. */
    Connection plain() {
        return plain;
    }

    int serverVersion() throws SQLException {
        return plain.getMetaData().getDatabaseMajorVersion();
    }

    Relation table() throws SQLException {
        return Relation.find(plain, new TableName(capture.table()));
    }

    /** Opens a connection that can stream, or throws with the remedy. */
    Connection replication() throws SQLException {
        List<String> server = server();
        if (!server.get(0).equals("logical")) {
            throw new AfterwordException(
                    "Capture needs wal_level = logical, but it is " + server.get(0)
                            + ". Run `alter system set wal_level = logical;` and restart PostgreSQL. On RDS or Aurora set the"
                            + " parameter rds.logical_replication to 1, on Cloud SQL the flag cloudsql.logical_decoding to on, and"
                            + " on Azure the parameter wal_level to logical. Or set `mark`, which polls the table and needs no WAL.");
        }
        var properties = new Properties();
        PGProperty.REPLICATION.set(properties, "database");
        PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "14");
        PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
        try {
            Connection connection = connect(properties);
            Sql.run(connection, SETTINGS);
            return connection;
        } catch (SQLException e) {
            throw withRemedy(
                    e,
                    "alter role " + server.get(1) + " replication",
                    "On RDS or Aurora, grant rds_replication to " + server.get(1)
                            + ". Elsewhere, have a superuser or the service's administrator");
        }
    }

    /** Whoever holds this may set the slot up, read it or remove it. It ends with the connection. */
    boolean tryLock(Connection holder) throws SQLException {
        return Sql.query(holder, LOCK, row -> row.getBoolean(1), slot).get(0);
    }

    SlotState slotState(Relation table) throws SQLException {
        Sql.Row<SlotState> state = row -> new SlotState(
                Sql.instant(row, "now"),
                row.getLong(2),
                row.getLong(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getInt(6),
                row.getObject(7, Boolean.class));
        return Sql.query(plain, SLOT, state, table.oid(), slot).get(0);
    }

    void publish(Relation table) throws SQLException {
        try {
            Sql.run(plain, publication(table));
        } catch (SQLException e) {
            throw withRemedy(e, publication(table), "Have the table's owner, with the create right on the database,");
        }
    }

    String publication(Relation table) {
        return PUBLISH.formatted(slot, table.name());
    }

    void checkReadable(Relation table, String query) throws SQLException {
        try {
            Sql.run(plain, query + " limit 0");
        } catch (SQLException e) {
            throw withRemedy(e, "grant select on " + table.name() + " to " + server().get(1), "Have the table's owner");
        }
    }

    /** Drops the slot and the publication, and returns whether there was either. */
    boolean remove() throws SQLException {
        if (!Threads.await(this::tryOwnLock, Duration.ofSeconds(3))) {
            throw new AfterwordException("A relay is still reading slot " + slot + ". Stop all that capture "
                    + capture.table() + " first, or they would set it up again.");
        }
        boolean hadSlot = !Sql.query(plain, DROP_SLOT, row -> true, slot).isEmpty();
        boolean published =
                !Sql.query(plain, HAS_PUBLICATION, row -> true, slot).isEmpty();
        String drop = "drop publication if exists \"" + slot + "\"";
        try {
            Sql.run(plain, drop);
        } catch (SQLException e) {
            throw withRemedy(e, drop, "Have the publication's owner");
        }
        return hadSlot || published;
    }

    private boolean tryOwnLock() {
        try {
            return tryLock(plain);
        } catch (SQLException e) {
            throw Database.failure(e);
        }
    }

    private List<String> server() throws SQLException {
        return Sql.query(plain, SERVER, row -> List.of(row.getString(1), row.getString(2)))
                .get(0);
    }

    private Connection connect(Properties properties) throws SQLException {
        PGProperty.TCP_KEEP_ALIVE.set(properties, true);
        PGProperty.APPLICATION_NAME.set(properties, "afterword capture");
        PGProperty.USER.set(properties, capture.user());
        PGProperty.PASSWORD.set(properties, capture.password());
        String url = requireNonNull(capture.url());
        // The driver's own error would quote the URL, password included.
        if (Driver.parseURL(url, null) == null) {
            throw new AfterwordException("The URL for the " + capture + " is not a valid JDBC URL");
        }
        Connection connection = requireNonNull(new Driver().connect(url, properties));
        connections.add(connection);
        return connection;
    }

    private static AfterwordException withRemedy(SQLException e, String statement, String whoShould) {
        AfterwordException failure = Database.failure(e);
        return NO_RIGHT.equals(e.getSQLState())
                ? new AfterwordException("Capture lacks a right: " + failure.getMessage() + ". " + whoShould + " run `"
                        + statement + ";`")
                : failure;
    }

    /** Any thread may call it, and it waits for nothing. */
    @Override
    public void close() throws SQLException {
        for (Connection connection : connections) {
            connection.abort(Runnable::run);
        }
    }
}
