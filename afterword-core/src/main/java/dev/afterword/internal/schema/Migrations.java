package dev.afterword.internal.schema;

import static java.util.stream.Collectors.joining;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.support.Limits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Installs and upgrades the schema, and decides whether this code may use the one that it finds. A newer schema is
 * accepted for as long as it says that this code can work with it, so that releases can run side by side.
 */
public final class Migrations {
    private static final Part INBOX_PART = new Part("inbox", List.of(1), 1, 1);
    static final Part OUTBOX_PART = new Part("outbox", List.of(1, 2), 2, 2);
    private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(2);

    public static final Migrations INBOX = new Migrations(List.of(INBOX_PART), LOCK_TIMEOUT);
    public static final Migrations OUTBOX = new Migrations(List.of(INBOX_PART, OUTBOX_PART), LOCK_TIMEOUT);

    public static final String REMEDY = "Run `afterword migrate`, or call migrate() in Java.";

    // A frozen instance must not keep the others from starting, and a role's own timeouts must not end an upgrade.
    private static final String SETTINGS = """
            set local idle_in_transaction_session_timeout = '30s';
            set local statement_timeout = 0;
            set local lock_timeout = 0
            """;
    private static final String LOCK = "select pg_advisory_xact_lock(hashtext('afterword migrations'), hashtext(?))";
    private static final String EXISTS = "select from pg_tables where schemaname = ? and tablename = 'schema_version'";
    // Release 0.1.0 made only the first three columns, and recorded nothing about its functions, which are revision 1.
    private static final String STATE = """
            select coalesce(max(version) filter (where is_tables), 0),
                coalesce(max(usable_from) filter (where is_tables), 0),
                coalesce(max(version) filter (where not is_tables), 1),
                coalesce(max(usable_from) filter (where not is_tables), 1),
                max(digest)
            from (
                select version, part = ? as is_tables, to_jsonb(v) ->> 'digest' as digest,
                    coalesce((to_jsonb(v) ->> 'usable_from')::integer, version) as usable_from
                from afterword.schema_version v where split_part(part, ' ', 1) = ?) versions
            """;
    private static final String SERVER = """
            select current_setting('server_version_num')::integer >= 140000
                and current_setting('server_encoding') in ('UTF8', 'SQL_ASCII')
            """;

    private final List<Part> parts;
    private final Part main;
    private final Duration lockTimeout;

    /** The last part is the one that is checked; the others are installed with it. */
    Migrations(List<Part> parts, Duration lockTimeout) {
        this.parts = parts;
        this.main = parts.get(parts.size() - 1);
        this.lockTimeout = lockTimeout;
    }

    /** What the database has of one part. */
    private record Installed(
            int version,
            int tablesUsableFrom,
            int revision,
            int functionsUsableFrom,
            @Nullable String digest) {
        static final Installed NOTHING = new Installed(0, 0, 0, 0, null);

        boolean isOlderThan(Part part) {
            return version < part.latest() || revision < part.revision();
        }

        boolean refuses(Part part) {
            return tablesUsableFrom > part.latest() || functionsUsableFrom > part.revision();
        }

        /** Only builds between two releases have other functions under the same revision. */
        boolean differsFrom(Part part) {
            return version == part.latest()
                    && revision == part.revision()
                    && digest != null
                    && !digest.equals(part.functions().digest());
        }
    }

    /** The installed version of the tables, or 0. */
    public int installed(Database database) {
        return database.connected(connection -> read(database, connection, main))
                .version();
    }

    /** Applies what is missing in one transaction, and returns how many parts that changed. */
    public int migrate(Database database) {
        return database.transaction(tx -> {
            Sql.run(tx, SETTINGS);
            Sql.run(tx, LOCK, database.schema());
            int changed = 0;
            for (Part part : parts) {
                Installed installed = read(database, tx, part);
                if (installed.refuses(part)) {
                    throw new AfterwordException(tooNew(database, part, installed));
                }
                if (installed.isOlderThan(part) || installed.differsFrom(part)) {
                    install(tx, part.script(database.schema(), installed.version(), lockTimeout));
                    changed++;
                }
            }
            return changed;
        });
    }

    /** Throws unless this code may use the installed schema. */
    public void check(Database database) {
        String problem = problem(database);
        if (problem != null) {
            throw new AfterwordException(problem);
        }
    }

    /** Why this code may not use the installed schema, with the remedy, or null if it may. It is cheap to ask. */
    public @Nullable String problem(Database database) {
        Installed installed = database.connected(connection -> read(database, connection, main));
        if (installed.refuses(main)) {
            return tooNew(database, main, installed);
        }
        if (!installed.isOlderThan(main)) {
            return null;
        }
        String state = installed.version() == 0
                ? "is not installed"
                : installed.version() < main.latest()
                        ? "is at version " + installed.version() + " of " + main.latest()
                        : "has the functions of an older release";
        return "The " + main.name() + " in schema " + database.schema() + " " + state + ". " + REMEDY;
    }

    /** The SQL that leads from this version of the tables to the latest, and installs the current functions. */
    public String script(String schema, int from) {
        Limits.checkSchema(schema);
        if (from < 0 || from > main.latest()) {
            throw new IllegalArgumentException(
                    "The version to upgrade from must be 0 to " + main.latest() + ", but is " + from);
        }
        return parts.stream()
                .map(part -> part.script(schema, part.equals(main) ? from : 0, lockTimeout))
                .collect(joining("\n"));
    }

    private static void install(Connection tx, String script) throws SQLException {
        if (!Sql.query(tx, SERVER, row -> row.getBoolean(1)).get(0)) {
            throw new AfterwordException("Afterword needs PostgreSQL 14 or later, and a UTF8 database");
        }
        try (var statement = tx.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(script);
        }
    }

    private static Installed read(Database database, Connection connection, Part part) throws SQLException {
        if (Sql.query(connection, EXISTS, row -> true, database.schema()).isEmpty()) {
            return Installed.NOTHING;
        }
        Sql.Row<Installed> state =
                row -> new Installed(row.getInt(1), row.getInt(2), row.getInt(3), row.getInt(4), row.getString(5));
        return Sql.query(connection, database.sql(STATE), state, part.name(), part.name())
                .get(0);
    }

    private static String tooNew(Database database, Part part, Installed installed) {
        return "The " + part.name() + " in schema " + database.schema() + " is at version " + installed.version()
                + " and was installed by a newer Afterword, which this one cannot work with. Upgrade Afterword.";
    }
}
