package dev.afterword.internal.table;

import dev.afterword.AfterwordException;
import java.util.ArrayList;
import java.util.List;

/** The columns that the store needs. */
final class Layout {
    private static final List<String> STATUSES = List.of("pending", "processing", "completed", "failed");
    private static final List<String> TEXT = List.of("text", "varchar");
    private static final List<String> INTEGER = List.of("int4", "int2", "int8");
    private static final List<String> TIME = List.of("timestamptz");
    private static final List<Need> NEEDS = List.of(
            new Need("id", "uuid", List.of("uuid")),
            new Need("queue", "text", TEXT),
            new Need("payload", "jsonb", List.of("jsonb", "json")),
            new Need("status", "an enum or text", List.of("enum", "text", "varchar")),
            new Need("priority", "integer", INTEGER),
            new Need("attempts", "integer", INTEGER),
            new Need("processing_started_at", "timestamptz", TIME),
            new Need("dispatched_at", "timestamptz", TIME),
            new Need("failed_at", "timestamptz", TIME),
            new Need("error_message", "text", TEXT),
            new Need("created_at", "timestamptz", TIME));
    private static final int MILLISECOND_DIGITS = 3;

    private record Need(String column, String inWords, List<String> types) {}

    private Layout() {}

    /** Throws, naming all that is missing or of the wrong type. */
    static void check(Relation table) {
        var faults = new ArrayList<String>();
        for (Need need : NEEDS) {
            Relation.Column column = table.columns().get(need.column);
            if (column == null) {
                faults.add("column " + need.column + " (" + need.inWords + ") is missing");
            } else if (!need.types.contains(column.type())) {
                faults.add("column " + need.column + " is " + column.type() + ", and must be " + need.inWords);
            } else {
                checkDetails(column, faults);
            }
        }
        if (!faults.isEmpty()) {
            throw new AfterwordException(
                    "The table " + table.name() + " cannot serve as an outbox: " + String.join("; ", faults));
        }
    }

    /** The user's own columns, apart from those that the database must fill. */
    static List<Relation.Column> extras(Relation table) {
        return table.columns().values().stream()
                .filter(column -> !column.generated() && !column.numbered())
                .filter(column -> NEEDS.stream().noneMatch(need -> need.column.equals(column.name())))
                .toList();
    }

    private static void checkDetails(Relation.Column column, List<String> faults) {
        if (column.type().equals("enum")) {
            STATUSES.stream()
                    .filter(status -> !column.labels().contains(status))
                    .forEach(status -> faults.add("the enum of column status lacks the value '" + status + "'"));
        } else if (column.modifier() >= 0) {
            if (column.name().equals("processing_started_at") && column.modifier() < MILLISECOND_DIGITS) {
                faults.add("column processing_started_at must keep milliseconds, as timestamptz(3) does");
            } else if (column.name().equals("error_message")) {
                faults.add("column error_message has a limit on its length, and must be text");
            }
        }
    }
}
