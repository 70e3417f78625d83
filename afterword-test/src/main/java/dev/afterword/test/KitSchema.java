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
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Empties and reads a kit's outbox, which is Afterword's schema or a table of the user's own. */
record KitSchema(
        KitDatabase database, String name, @Nullable String ownTable) {
    private static final String MARK = "Emptied before each test by afterword-test";
    private static final String IS_MARKED = """
            select from pg_namespace
            where nspname = ? and starts_with(obj_description(oid, 'pg_namespace'), ?)
            """;
    private static final String SQL_NAME = "select name::text from to_regclass(?) name where name is not null";
    private static final String TABLES = """
            select relname from pg_class join pg_namespace n on n.oid = relnamespace
            where nspname = ? and relkind in ('r', 'p') and not relispartition
            """;
    private static final String MESSAGES = """
            select id, coalesce(queue, topic) as queue, payload_bytes, key, priority, deliver_at, headers,
                   status, attempts, error_message
            from "%s".messages where ? in ('', queue) order by created_at, id
            """;

    private static final String PUBLISHED = """
            select distinct id, created_at, payload_bytes, key, tenant, headers::text
            from "%s".messages where topic = ? and status <> 'cancelled' order by created_at, id
            """;
    private static final String OWN_MESSAGES = """
            select id, queue, convert_to(payload::text, 'UTF8') payload_bytes, null as key, priority,
                   null::timestamptz deliver_at, null headers, status, attempts, error_message
            from %s where ? in ('', queue::text) order by created_at, id
            """;

    /** Leaves an outbox and an inbox with nothing in them. */
    void reset() {
        if (hasOtherTables() || hasRealMessages()) {
            throw new IllegalStateException("The kit empties the schema " + name + " before each test, but it holds"
                    + " your own tables, or it or your outbox table holds messages that no test staged."
                    + " Use a database for tests, or name another"
                    + " schema with schema(...).");
        }
        database.run("drop schema if exists \"%s\" cascade".formatted(name), row -> true);
        Outbox.builder(database.source()).schema(name).build().migrate();
        existing(ownTable).ifPresent(table -> database.run("delete from " + table, row -> true));
        database.run("comment on schema \"%s\" is '%s'".formatted(name, mark().replace("'", "''")), row -> true);
    }

    private boolean hasOtherTables() {
        String installation = Outbox.migrationSql(name);
        return database.run(TABLES, row -> row.getString(1), name).stream()
                .anyMatch(table -> !installation.contains("." + table + " (")
                        && !installation.contains("rename to " + table + ";"));
    }

    private boolean hasRealMessages() {
        boolean inSchema = !any(IS_MARKED, name, MARK)
                && Stream.of("messages", "inbox").anyMatch(table -> hasRows("\"%s\".%s".formatted(name, table)));
        return inSchema || (!any(IS_MARKED, name, mark()) && hasRows(ownTable));
    }

    private String mark() {
        return ownTable == null ? MARK : MARK + ", with " + ownTable + ".";
    }

    private boolean hasRows(@Nullable String table) {
        return existing(table)
                .filter(found -> any("select from " + found + " limit 1"))
                .isPresent();
    }

    /** The table's name as SQL needs it, if there is such a table. */
    private Optional<String> existing(@Nullable String table) {
        return table == null
                ? Optional.empty()
                : database.run(SQL_NAME, row -> row.getString(1), table).stream()
                        .findFirst();
    }

    private boolean any(String sql, Object... parameters) {
        return !database.run(sql, row -> true, parameters).isEmpty();
    }

    /** The messages of one queue, or of all for an empty name, in staging order. */
    <T> List<Staged<T>> messages(String queue, Function<byte[], T> decoder) {
        String sql = ownTable == null ? MESSAGES.formatted(name) : OWN_MESSAGES.formatted(ownTableInSql());
        return database.run(sql, row -> read(row, decoder), queue);
    }

    <T> List<Published<T>> published(String topic, Function<byte[], T> decoder) {
        return database.run(
                PUBLISHED.formatted(name),
                row -> new Published<>(
                        row.getObject("id", UUID.class),
                        decoder.apply(row.getBytes("payload_bytes")),
                        row.getString("key"),
                        row.getString("tenant"),
                        headers(row.getString("headers"))),
                topic);
    }

    String ownTableInSql() {
        return existing(ownTable)
                .orElseThrow(() -> new IllegalStateException(
                        "There is no table " + ownTable + ". Create it, and write its name as in SQL."));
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
