package dev.afterword.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.Inspection;
import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Layout;
import dev.afterword.internal.table.Relation;
import dev.afterword.internal.table.TableName;
import dev.afterword.internal.table.TableSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a table's shape how to relay it, and changes nothing. A full status table is relayed in place, one
 * that marks its sent rows is polled, and any other is read from the WAL. The proposal passes the relay's own checks.
 */
public final class Inspector {
    private static final String PRIMARY_KEY = """
            select attname::text from pg_constraint join pg_attribute on attrelid = conrelid and conkey = array[attnum]
            where conrelid = ?::oid and contype = 'p'
            """;
    private static final Predicate<Column> WORDS =
            column -> column.isOneOf(Column.TEXT) || column.type().equals("enum");
    private static final Predicate<Column> CONTENT = column -> column.isOneOf(Column.JSON)
            || column.isOneOf(Column.TEXT)
            || column.isOneOf(List.of("bytea", "oid", "xml"));

    private final Connection tx;
    private final Relation table;
    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    private Inspector(Connection tx, Relation table) {
        this.tx = tx;
        this.table = table;
        settings.put("table", table.name());
    }

    public static Inspection inspect(Database database, TableName name) {
        return database.transaction(tx -> {
            Sql.run(tx, "set transaction read only");
            var inspector = new Inspector(tx, Relation.find(tx, name));
            Inspection own = inspector.asOwnTable();
            return own != null ? own : inspector.asCapture();
        });
    }

    private @Nullable Inspection asOwnTable() throws SQLException {
        var columns = new LinkedHashMap<String, String>();
        for (String name : Layout.COLUMNS) {
            if (table.column(name).isEmpty()) {
                Guesses.column(table, Guesses.OWN_COLUMNS.getOrDefault(name, List.of()), column -> true)
                        .ifPresent(column -> columns.put(name.replace('_', '-'), column.name()));
            }
        }
        Column status = table.column(columns.getOrDefault("status", "status"))
                .filter(WORDS)
                .orElse(null);
        if (status == null) {
            return null;
        }
        var statuses = new LinkedHashMap<String, String>();
        List<String> words = wordsOf(status);
        for (String ours : Layout.STATUSES) {
            Guesses.word(ours, words)
                    .filter(word -> !word.equals(ours)
                            && !(word.equalsIgnoreCase(ours) && status.words().contains(word)))
                    .ifPresent(word -> statuses.put(ours, word));
        }
        Layout layout;
        try {
            layout =
                    Layout.of(tx, table, TableSettings.NONE.withColumns(columns).withStatuses(statuses));
        } catch (AfterwordException notAStatusTable) {
            return null;
        }
        table.checkNoRowIsHidden();
        settings.put("columns", columns);
        settings.put("statuses", statuses);
        settings.values().removeIf(Map.of()::equals);
        notes.add("It is a full status table, so it is relayed in place, with no `afterword migrate`.");
        return new Inspection(
                settings,
                count(status.quoted() + " in (" + word(layout, "pending") + ", " + word(layout, "processing") + ")"),
                notes);
    }

    private static String word(Layout layout, String status) {
        return Column.literal(requireNonNull(layout.statuses().get(status)));
    }

    private Inspection asCapture() throws SQLException {
        Capture.Mark mark = findMark();
        Capture capture = mapColumns(
                mark == null ? Capture.of("jdbc:postgresql:", table.name()) : Capture.polling(table.name(), mark));
        if (mark == null) {
            table.checkNoRowIsHidden();
            addContentType(new MappedColumns(capture, table), "true");
            notes.add("No column marks the sent rows, so inserts are read from the WAL, after all rows that are there."
                    + " If those were sent already, add `existing-rows: false`.");
            notes.add("That needs wal_level = logical, and here it is " + first("show wal_level")
                    + ". If rows may be deleted once they are taken, add `mark: delete`, which needs no WAL.");
            return captured(count("true"));
        }
        PolledTable polled = PolledTable.of(tx, capture, mark, table);
        addContentType(polled.mapping().columns(), polled.unsent());
        notes.add(
                "It is polled for rows where " + polled.unsent() + ". Each is marked as it is taken into the outbox.");
        if (polled.indexNeeded() != null) {
            notes.add("To keep polling fast: " + polled.indexNeeded());
        }
        return captured(count(polled.unsent()));
    }

    private Inspection captured(long unsent) {
        notes.add("Capture appends to Afterword's own tables, which `afterword migrate` installs.");
        return new Inspection(Map.of("capture", settings), unsent, notes);
    }

    // A status comes first, because beside one a null time may also mean that the row has failed for good.
    private Capture.@Nullable Mark findMark() throws SQLException {
        Column status = Guesses.column(table, Guesses.STATUS, WORDS.or(column -> column.isOneOf(Column.INTEGER)))
                .orElse(null);
        List<String> words = status == null ? List.of() : wordsOf(status);
        Optional<String> unsent = Guesses.word("pending", words);
        Optional<String> sent = Guesses.word("completed", words);
        if (status != null && unsent.isPresent()) {
            boolean upper = unsent.get().equals(unsent.get().toUpperCase(Locale.ROOT));
            Capture.Mark mark = Capture.Mark.status(status.name(), unsent.get(), sent.orElse(upper ? "SENT" : "sent"));
            var setting = new LinkedHashMap<String, Object>();
            setting.put("column", status.name());
            setting.put("unsent", unsent.get());
            setting.put("sent", requireNonNull(mark.sent()));
            settings.put("mark", setting);
            List<String> others =
                    words.stream().filter(word -> !setting.containsValue(word)).toList();
            if (!others.isEmpty()) {
                notes.add("Rows whose " + status.name() + " is one of " + others + " are left alone.");
            }
            return mark;
        }
        Optional<Column> marked = Guesses.column(
                        table, Guesses.SENT_FLAG, column -> column.type().equals("bool"))
                .or(() -> Guesses.column(
                        table,
                        Guesses.SENT_TIME,
                        column -> column.isOneOf(Column.TIME) && !column.notNull() && column.defaultValue() == null));
        if (marked.isEmpty() && status != null) {
            // Reading the WAL instead would send again every row that was sent long ago.
            throw new AfterwordException("The column " + status.quoted() + " of " + table.name() + " seems to mark the"
                    + " sent rows, but which of " + words + " means unsent? Write `mark: {column: " + status.name()
                    + ", unsent: …, sent: …}` under `capture` yourself.");
        }
        marked.ifPresent(column -> settings.put("mark", column.name()));
        return marked.map(column -> Capture.Mark.column(column.name())).orElse(null);
    }

    private Capture mapColumns(Capture start) throws SQLException {
        Capture capture = start;
        Optional<String> id = table.column("id").map(Column::name);
        if (id.isEmpty()) {
            id = Sql.query(tx, PRIMARY_KEY, row -> row.getString(1), table.oid()).stream()
                    .findFirst();
            settings.put("id-column", id.orElse("none"));
            capture = capture.withIdColumn(id.orElse(null));
        }
        Optional<Column> payload = Guesses.column(
                        table,
                        Guesses.PAYLOAD,
                        CONTENT.and(column -> !Column.plain(column.name()).matches(".*(type|class)")))
                .or(() -> Guesses.column(table, List.of("(?!.*(header|meta)).*"), CONTENT.and(WORDS.negate())));
        Optional<Column> type = Guesses.column(table, Guesses.TYPE, WORDS);
        Optional<Column> queue = Guesses.column(table, Guesses.QUEUE, WORDS).or(() -> type);
        capture = set(capture, "queue-column", queue, Capture::withQueueColumn);
        if (queue.isEmpty()) {
            String name = new TableName(table.name()).bare().replaceAll("[^A-Za-z0-9_.-]", "_");
            settings.put("queue", name);
            capture = capture.withQueue(name);
        }
        capture =
                set(capture, "key-column", Guesses.column(table, Guesses.KEY, column -> true), Capture::withKeyColumn);
        capture = set(capture, "type-column", type, Capture::withTypeColumn);
        capture = set(
                capture,
                "tenant-column",
                Guesses.column(table, Guesses.TENANT, column -> true),
                Capture::withTenantColumn);
        capture = set(capture, "payload-column", payload, Capture::withPayloadColumn);
        capture = set(
                capture,
                "headers-column",
                Guesses.column(table, Guesses.HEADERS, WORDS.or(column -> column.isOneOf(Column.JSON))),
                Capture::withHeadersColumn);
        var headers = new LinkedHashMap<String, Object>();
        id.flatMap(table::column)
                .filter(column -> !column.type().equals("uuid"))
                .ifPresent(column -> headers.put("row-id", column.name()));
        Stream.of("traceparent", "tracestate")
                .forEach(name -> table.column(name).ifPresent(column -> headers.put(name, column.name())));
        if (!headers.isEmpty()) {
            settings.put("headers", headers);
        }
        return capture;
    }

    private Capture set(
            Capture capture, String setting, Optional<Column> found, BiFunction<Capture, String, Capture> with) {
        found.ifPresent(column -> settings.put(setting, column.name()));
        return found.map(column -> with.apply(capture, column.name())).orElse(capture);
    }

    // A text or binary column may hold anything, so a row is looked at: an unsent one if possible.
    private void addContentType(MappedColumns columns, String unsent) throws SQLException {
        if (columns.payload.isOneOf(Column.JSON)) {
            return;
        }
        String rows = "select " + columns.select(columns.payload) + " from " + table.name() + " t where t."
                + columns.payload.quoted() + " is not null";
        for (byte[] sample :
                Sql.query(tx, rows + " and " + unsent + " union all " + rows + " limit 1", row -> row.getBytes(1))) {
            boolean binary = columns.payload.type().equals("bytea");
            if (sample != null && binary == (Json.problemWith(sample) == null)) {
                settings.put(
                        "content-type",
                        binary
                                ? Message.JSON
                                : MappedColumns.isLargeObject(columns.payload)
                                        ? "application/octet-stream"
                                        : "text/plain; charset=utf-8");
            }
        }
    }

    /** The words that a column is declared with, and those that its rows hold. */
    private List<String> wordsOf(Column column) throws SQLException {
        String query = "select %1$s::text from %2$s where %1$s is not null group by 1 order by count(*) desc limit 20";
        List<String> held = Sql.query(tx, query.formatted(column.quoted(), table.name()), row -> row.getString(1));
        return Stream.concat(held.stream(), column.words().stream()).distinct().toList();
    }

    private long count(String condition) throws SQLException {
        return Long.parseLong(first("select count(*) from " + table.name() + " where " + condition));
    }

    private String first(String query) throws SQLException {
        return Sql.query(tx, query, row -> row.getString(1)).get(0);
    }
}
