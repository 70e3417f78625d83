package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Relation;
import dev.afterword.support.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the columns that a capture's settings name, and refuses at the start those that could not be read. */
final class MappedColumns {
    /** Debezium's names for the key and the type. They are defaults, so a table may lack them. */
    private static final Set<String> OPTIONAL = Set.of("aggregateid", "type");
    /** A cast to text writes these as the stream does, and is faster than format(). */
    private static final List<String> CASTABLE =
            List.of("text", "varchar", "json", "jsonb", "uuid", "int2", "int4", "int8", "enum");

    private final Relation table;
    private final boolean polled;
    private final List<String> faults = new ArrayList<>();
    private final List<Column> all = new ArrayList<>();

    final @Nullable Column id;
    /** Holds the name of the queue or the topic, unless that is fixed. */
    final @Nullable Column target;

    final @Nullable Column key;
    final @Nullable Column tenant;
    final @Nullable Column headerObject;
    /** By the header's name. */
    final Map<String, Column> headers = new LinkedHashMap<>();

    final Column payload;

    MappedColumns(Capture capture, Relation table) {
        this.table = table;
        polled = capture.mark() != null;
        id = find("id", capture.idColumn());
        boolean fixed = capture.queue() != null || capture.topic() != null;
        target = capture.topicColumn() != null
                ? find("topic", capture.topicColumn())
                : find("queue", fixed ? null : capture.queueColumn());
        key = findUnlessLacking("key", capture.keyColumn());
        tenant = find("tenant", capture.tenantColumn());
        headerObject = find("headers", capture.headersColumn());
        Optional.ofNullable(findUnlessLacking("type", capture.typeColumn()))
                .ifPresent(type -> headers.put("type", type));
        capture.headers()
                .forEach((name, column) -> Optional.ofNullable(find("header " + name, column))
                        .ifPresent(found -> headers.put(name, found)));
        Column body = find("payload", capture.payloadColumn());
        if (body != null && isLargeObject(body) && !polled) {
            faults.add("the payload " + body.quoted() + " is a large object, of which the WAL stream brings only the"
                    + " number; set `mark`, so that the table is polled");
        }
        if (body == null || !faults.isEmpty()) {
            throw new AfterwordException("Cannot capture " + table.name() + ": " + String.join("; ", faults)
                    + ". Its columns are " + String.join(", ", table.columns().keySet())
                    + ". `afterword inspect` prints settings for it.");
        }
        payload = body;
    }

    static boolean isLargeObject(Column column) {
        return column.type().equals("oid");
    }

    /** The select list that reads them from the table {@code t}, as a row of {@link #shape}. */
    String selectList() {
        return all.stream().map(this::select).collect(Collectors.joining(", "));
    }

    PgOutput.Shape shape() {
        return new PgOutput.Shape(
                all.stream().map(Column::name).toList(),
                all.stream()
                        .map(column -> column.isOneOf(Column.JSON) ? PgOutput.JSON : PgOutput.RAW)
                        .toList());
    }

    /** SQL for a column's value: the payload as its bytes, and all else as the text that the stream would bring. */
    String select(Column column) {
        String value = "t." + column.quoted();
        if (column.equals(payload) && isLargeObject(column)) {
            return "(select lo_get(oid) from pg_largeobject_metadata where oid = " + value + ")";
        } else if (column.equals(payload) && column.type().equals("bytea")) {
            return value;
        }
        return column.isOneOf(CASTABLE)
                ? value + "::text"
                : "case when " + value + " is distinct from null then format('%s', " + value + ") end";
    }

    private @Nullable Column findUnlessLacking(String purpose, @Nullable String name) {
        return name != null && OPTIONAL.contains(name) && table.column(name).isEmpty() ? null : find(purpose, name);
    }

    private @Nullable Column find(String purpose, @Nullable String name) {
        if (name == null) {
            return null;
        }
        Column column = table.column(name).orElse(null);
        String subject = "column " + Texts.quote(name) + " for the " + purpose;
        if (column == null) {
            faults.add("it has no " + subject
                    + Relation.nearest(name, List.copyOf(table.columns().values())));
        } else if (column.generated() && !polled) {
            faults.add("the " + subject + " is generated, so replication leaves it out");
        } else if (!all.contains(column)) {
            all.add(column);
        }
        return column;
    }
}
