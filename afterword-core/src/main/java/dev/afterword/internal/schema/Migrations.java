package dev.afterword.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.support.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** The versions of one part of the schema. Version n is the files in the resource folder {@code <part>/<n>}. */
public final class Migrations {
    public static final Migrations INBOX = new Migrations("inbox", List.of(), List.of(List.of("inbox")));
    public static final Migrations OUTBOX = new Migrations(
            "outbox",
            List.of(INBOX),
            List.of(List.of(
                    "tables",
                    "shared",
                    "staging",
                    "parcels",
                    "sealing",
                    "claiming",
                    "settling",
                    "messages",
                    "status",
                    "mending",
                    "capture",
                    "rights")));

    public static final String REMEDY = "Run `afterword migrate`, or call migrate() in Java.";

    private static final String PREPARE = """
            create table if not exists afterword.schema_version (
                part text,
                version integer,
                applied_at timestamptz not null default now(),
                primary key (part, version)
            );
            """;
    // Creating a schema that exists would still need the right to create one.
    private static final String CREATE_SCHEMA = """
            do $$ begin
                if to_regnamespace('"%1$s"') is null then create schema "%1$s"; end if;
            end $$;
            """;
    private static final String LOCK = "select pg_advisory_xact_lock(hashtext('afterword migrations'), hashtext(?))";
    private static final String EXISTS = """
            select from pg_tables where schemaname = ? and tablename = 'schema_version'
            """;
    private static final String VERSION = "select max(version) from afterword.schema_version where part = ?";
    private static final String SERVER = """
            select current_setting('server_version_num')::integer >= 140000
                and current_setting('server_encoding') in ('UTF8', 'SQL_ASCII')
            """;

    private final String part;
    private final List<Migrations> companions;
    private final List<List<String>> versions;

    private Migrations(String part, List<Migrations> companions, List<List<String>> versions) {
        this.companions = companions;
        this.part = part;
        this.versions = versions;
    }

    private int latest() {
        return versions.size();
    }

    /** The installed version, or 0. */
    public int installed(Database database) {
        return database.connected(connection -> installed(database, connection));
    }

    /** Applies what is missing in one transaction, under a lock, and returns how many versions that was. */
    public int migrate(Database database) {
        return database.transaction(tx -> {
            // A frozen instance must not keep the others from starting.
            Sql.run(tx, "set local idle_in_transaction_session_timeout = '30s'");
            Sql.run(tx, LOCK, database.schema());
            return apply(database, tx);
        });
    }

    private int apply(Database database, Connection tx) throws SQLException {
        int applied = 0;
        for (Migrations companion : companions) {
            applied += companion.apply(database, tx);
        }
        int installed = installed(database, tx);
        refuseNewer(database, installed);
        if (installed < latest()) {
            if (!Sql.query(tx, SERVER, row -> row.getBoolean(1)).get(0)) {
                throw new AfterwordException("Afterword needs PostgreSQL 14 or later, and a UTF8 database");
            }
            try (var statement = tx.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(prepared(database.schema(), steps(installed)));
            }
        }
        return applied + latest() - installed;
    }

    /** Throws unless the installed version is this code's. */
    public void check(Database database) {
        int installed = installed(database);
        refuseNewer(database, installed);
        if (installed < latest()) {
            throw new AfterwordException("The " + part + " in schema " + database.schema()
                    + (installed == 0 ? " is not installed" : " is at version " + installed + " of " + latest())
                    + ". " + REMEDY);
        }
    }

    /** The SQL that leads from this version to the latest, with the parts that are installed beside this one. */
    public String script(String schema, int installed) {
        Limits.checkSchema(schema);
        return prepared(
                schema,
                companions.stream().map(other -> other.steps(0)).collect(Collectors.joining()) + steps(installed));
    }

    private static String prepared(String schema, String steps) {
        return CREATE_SCHEMA.formatted(schema) + Database.inSchema(schema, PREPARE + steps);
    }

    private String steps(int installed) {
        var steps = new StringBuilder();
        for (int version = installed + 1; version <= latest(); version++) {
            for (String file : versions.get(version - 1)) {
                steps.append('\n').append(read(part + "/" + version + "/" + file + ".sql"));
            }
            steps.append("\ninsert into afterword.schema_version values ('%s', %d) on conflict do nothing;\n"
                    .formatted(part, version));
        }
        return steps.toString();
    }

    private int installed(Database database, Connection connection) throws SQLException {
        return Sql.query(connection, EXISTS, row -> true, database.schema()).isEmpty()
                ? 0
                : Sql.query(connection, database.sql(VERSION), row -> row.getInt(1), part)
                        .get(0);
    }

    private void refuseNewer(Database database, int installed) {
        if (installed > latest()) {
            throw new AfterwordException("The " + part + " in schema " + database.schema() + " is at version "
                    + installed + ", newer than the " + latest() + " that this Afterword knows. Upgrade Afterword.");
        }
    }

    private static String read(String name) {
        try (var file = requireNonNull(Migrations.class.getResourceAsStream(name), name)) {
            return new String(file.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
