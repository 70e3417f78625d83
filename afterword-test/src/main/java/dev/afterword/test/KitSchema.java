package dev.afterword.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.JsonCodec;
import dev.afterword.Outbox;
import dev.afterword.admin.StoredMessage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Afterword's schema in a kit's database, read through its public view. */
record KitSchema(KitDatabase database, String name) {
    private static final String MARK = "Emptied before each test by afterword-test";
    private static final String IS_UNMARKED = """
            select from pg_namespace
            where nspname = ? and obj_description(oid, 'pg_namespace') is distinct from ?
            """;
    private static final String IS_INSTALLED = "select from pg_views where schemaname = ? and viewname = 'messages'";
    private static final String TABLES = "select tablename from pg_tables where schemaname = ?";
    private static final String MESSAGES = """
            select id, queue, payload_bytes, key, priority, deliver_at, headers, status, attempts, error_message
            from "%s".messages where ? in ('', queue) order by created_at, id
            """;

    /** Leaves an outbox and an inbox with nothing in them. */
    void reset(Outbox outbox) {
        if (hasOtherTables() || hasRealMessages()) {
            throw new IllegalStateException("The kit empties the schema " + name + " before each test, but it holds"
                    + " your own tables or messages that no test staged. Use a database for tests, or name another"
                    + " schema with schema(...).");
        }
        database.run("drop schema if exists \"%s\" cascade".formatted(name), row -> true);
        outbox.migrate();
        database.run("comment on schema \"%s\" is '%s'".formatted(name, MARK), row -> true);
    }

    private boolean hasOtherTables() {
        String installation = Outbox.migrationSql(name);
        return database.run(TABLES, row -> row.getString(1), name).stream()
                .anyMatch(table -> !installation.contains("." + table + " ("));
    }

    private boolean hasRealMessages() {
        return any(IS_UNMARKED, name, MARK)
                && any(IS_INSTALLED, name)
                && any("select from \"%s\".messages limit 1".formatted(name));
    }

    private boolean any(String sql, Object... parameters) {
        return !database.run(sql, row -> true, parameters).isEmpty();
    }

    /** The messages of one queue, or of all for an empty name, in staging order. */
    <T> List<Staged<T>> messages(String queue, Function<byte[], T> decoder) {
        return database.run(MESSAGES.formatted(name), row -> read(row, decoder), queue);
    }

    private static <T> Staged<T> read(ResultSet row, Function<byte[], T> decoder) throws SQLException {
        OffsetDateTime deliverAt = row.getObject("deliver_at", OffsetDateTime.class);
        return new Staged<>(
                row.getObject("id", UUID.class),
                row.getString("queue"),
                decoder.apply(row.getBytes("payload_bytes")),
                row.getString("key"),
                row.getInt("priority"),
                deliverAt == null ? null : deliverAt.toInstant(),
                headers(row.getString("headers")),
                StoredMessage.State.valueOf(row.getString("status").toUpperCase(Locale.ROOT)),
                row.getInt("attempts"),
                row.getString("error_message"));
    }

    @SuppressWarnings("unchecked") // staging admits only an object of strings
    private static Map<String, String> headers(@Nullable String json) {
        return json == null
                ? Map.of()
                : Map.copyOf((Map<String, String>) JsonCodec.standard().decode(json.getBytes(UTF_8), Map.class));
    }
}
