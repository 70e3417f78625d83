package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches a user's table with the columns and statuses that the store needs, so that it works on tables as ORMs write
 * them and refuses at the start one on which it would fail later. The keys of both maps are Afterword's own names.
 */
public record Layout(Relation table, Map<String, Column> columns, Map<String, String> statuses) {
    public static final List<String> STATUSES = List.of("pending", "processing", "completed", "failed");

    private static final List<Need> NEEDS = List.of(
            new Need("id", "a uuid, a text or an integer", join(List.of("uuid"), Column.TEXT, Column.INTEGER), false),
            new Need("queue", "text", List.of("text", "varchar"), false),
            new Need("payload", "json or jsonb", Column.JSON, false),
            new Need("status", "an enum or text", List.of("enum", "text", "varchar"), false),
            new Need("priority", "an integer", Column.INTEGER, false),
            new Need("attempts", "an integer", Column.INTEGER, false),
            new Need("processing_started_at", "a timestamp", Column.TIME, true),
            new Need("dispatched_at", "a timestamp", Column.TIME, true),
            new Need("failed_at", "a timestamp", Column.TIME, true),
            new Need("error_message", "text", List.of("text", "varchar"), true),
            new Need("created_at", "a timestamp", Column.TIME, false));
    public static final List<String> COLUMNS = NEEDS.stream().map(Need::name).toList();

    private static final int MILLISECOND_DIGITS = 3;
    /** Enough for a status code, or for the count of expired leases. */
    private static final int SHORTEST_ERROR = 40;

    private static final int UUID_CHARACTERS = 36;

    private record Need(String name, String inWords, List<String> types, boolean nullable) {}

    /** Throws, naming all that is missing or unfit. */
    public static Layout of(Connection connection, Relation table, TableSettings settings) throws SQLException {
        var layout = new Layout(table, new LinkedHashMap<>(), new LinkedHashMap<>());
        var faults = new ArrayList<String>();
        for (Need need : NEEDS) {
            table.column(settings.columns().getOrDefault(need.name, need.name))
                    .ifPresent(column -> layout.columns.put(need.name, column));
        }
        for (Need need : NEEDS) {
            String fault = layout.faultOf(need, settings.columns().getOrDefault(need.name, need.name));
            if (fault != null) {
                faults.add(fault);
            } else if (need.name.equals("status")) {
                layout.findStatuses(connection, settings, faults);
            }
        }
        if (Set.copyOf(layout.columns.values()).size() < layout.columns.size()
                || Set.copyOf(layout.statuses.values()).size() < layout.statuses.size()) {
            faults.add("the settings give one column or status two meanings");
        }
        if (!faults.isEmpty()) {
            throw new AfterwordException("The table " + table.name() + " cannot serve as an outbox: "
                    + String.join("; ", faults) + ". Give other names in the settings `columns` and `statuses`, or let"
                    + " `afterword inspect` find a way to relay it.");
        }
        return layout;
    }

    Column column(String name) {
        return requireNonNull(columns.get(name));
    }

    /** Whether new rows get a UUID from Afterword, as opposed to an id from the column's default. */
    boolean takesUuids() {
        Column id = column("id");
        return !id.isOneOf(Column.INTEGER) && id.length() >= UUID_CHARACTERS;
    }

    /** The user's own columns, apart from those that the database must fill. */
    List<Column> extras() {
        return table.columns().values().stream()
                .filter(column -> !column.generated() && !column.numbered() && !columns.containsValue(column))
                .toList();
    }

    private @Nullable String faultOf(Need need, String wanted) {
        Column column = columns.get(need.name);
        if (column == null) {
            List<Column> candidates =
                    extras().stream().filter(other -> other.isOneOf(need.types)).toList();
            return "column " + wanted + " (" + need.inWords + ") is missing" + Relation.nearest(wanted, candidates);
        }
        String subject = "column " + column.quoted();
        if (!column.isOneOf(need.types)) {
            return subject + " is " + column.type() + ", and must be " + need.inWords;
        } else if (need.nullable && column.notNull()) {
            return subject + " must allow null";
        } else if (need.name.equals("processing_started_at")
                && column.modifier() >= 0
                && column.modifier() < MILLISECOND_DIGITS) {
            return subject + " must keep milliseconds, as timestamptz(3) does";
        } else if (need.name.equals("error_message") && column.length() < SHORTEST_ERROR) {
            return subject + " must hold at least " + SHORTEST_ERROR + " characters";
        }
        return null;
    }

    private void findStatuses(Connection connection, TableSettings settings, List<String> faults) throws SQLException {
        Column column = column("status");
        for (String status : STATUSES) {
            String word = settings.statuses().getOrDefault(status, spelling(status, column.words()));
            statuses.put(status, word);
            if (!column.canHold(connection, word)) {
                faults.add("column " + column.quoted() + " cannot hold the status " + Texts.quote(word)
                        + column.knownWords());
            }
        }
    }

    // A plain text column may mention only its default. The other words then follow that one's letter case.
    private static String spelling(String status, List<String> known) {
        String upper = status.toUpperCase(Locale.ROOT);
        String guess = known.contains("PENDING")
                ? upper
                : known.contains("Pending") ? upper.charAt(0) + status.substring(1) : status;
        return known.contains(status)
                ? status
                : known.stream().filter(status::equalsIgnoreCase).findFirst().orElse(guess);
    }

    private static List<String> join(List<String> first, List<String> second, List<String> third) {
        return Stream.of(first, second, third).flatMap(List::stream).toList();
    }
}
