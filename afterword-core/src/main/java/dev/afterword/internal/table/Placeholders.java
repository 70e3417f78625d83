package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Fits the store's SQL to one table. Statements are written once, with names in braces for all that differs:
 *
 * <ul>
 *   <li>{@code {table}} is the table, under the alias {@code t};
 *   <li>{@code {created_at}} is that column of {@code t}, and {@code {=created_at}} its bare name, to assign to;
 *   <li>{@code {pending}} is that status as a constant;
 *   <li>the constructor explains the rest.
 * </ul>
 */
final class Placeholders {
    private static final Pattern NAME = Pattern.compile("\\{(=?[a-z_ ]+)}");

    // The statuses swing between empty and huge faster than statistics follow, so no plan may rest on those.
    private static final String RELAY_SETTINGS = """
            set local enable_seqscan = off; set local enable_bitmapscan = off; set local enable_sort = off;
            set local jit = off; set local plan_cache_mode = force_generic_plan; set local work_mem = '32MB';
            set local lock_timeout = '5s';
            """;
    // An id that is no UUID gives one of version 3, which is always the same and differs between tables.
    private static final String MESSAGE_ID = """
            (case when %1$s::text ~ '^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$' then %1$s::text else (
                select overlay(overlay(hash placing '3' from 13) placing '8' from 17)
                from md5(convert_to(current_database() || '.' || %2$s || ':' || %1$s, 'UTF8')) as hash) end)::uuid\
            """;
    private static final String ROW_ID =
            "(case when %1$s::text !~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' then %1$s::text end)";
    // A time in the future was written in a zone east of UTC. Zones differ by quarter hours, so it is moved back by
    // those.
    private static final String MOVED_BACK = "date_bin('15 minutes', now(), %s::timestamptz)";
    // The relay itself writes such a time only for a long Retry-After, and then on a whole minute.
    private static final String WRITTEN_EAST =
            "%1$s > now() + interval '10 minutes' and %1$s <> date_trunc('minute', %1$s)";

    private final Layout layout;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> statements = new ConcurrentHashMap<>();

    Placeholders(Layout layout) {
        this.layout = layout;
        Relation table = layout.table();
        values.put("table", table.name() + " as t");
        layout.columns().forEach((name, column) -> {
            values.put(name, "t." + column.quoted());
            values.put("=" + name, column.quoted());
        });
        layout.statuses().forEach((name, word) -> values.put(name, Column.literal(word)));
        values.put(
                "extras", layout.extras().stream().map(c -> ", " + c.quoted()).collect(Collectors.joining()));
        values.put("error length", String.valueOf(layout.column("error_message").length()));
        addIds(table, layout.column("id"));
        addTimes();
    }

    Layout layout() {
        return layout;
    }

    String fill(String template) {
        return statements.computeIfAbsent(
                template,
                key -> NAME.matcher(key)
                        .replaceAll(name -> Matcher.quoteReplacement(requireNonNull(values.get(name.group(1))))));
    }

    private void addIds(Relation table, Column column) {
        String id = fill("{id}");
        String type =
                column.isOneOf(Column.INTEGER) ? "int8" : column.type().equals("varchar") ? "text" : column.type();
        values.put("id type", type);
        values.put("message id", type.equals("uuid") ? id : MESSAGE_ID.formatted(id, Column.literal(table.name())));
        // The row's own id, where that is not simply the message's.
        values.put(
                "row id",
                type.equals("uuid")
                        ? "null::text"
                        : column.isOneOf(Column.INTEGER) ? id + "::text" : ROW_ID.formatted(id));
        // The quickest way to name a row.
        values.put("row", table.addressable() ? "t.ctid" : id);
        values.put("row type", table.addressable() ? "tid" : type);
    }

    // A column without a zone holds UTC when an ORM writes it, but the session's zone when a default or now() does.
    private void addTimes() {
        boolean lacksZone = layout.columns().values().stream().anyMatch(Column::lacksZone);
        String begin = "begin isolation level read committed;" + (lacksZone ? " set local timezone = 'UTC';" : "");
        values.put("begin", begin);
        values.put("begin relay", begin + RELAY_SETTINGS);

        boolean createdLacksZone = layout.column("created_at").lacksZone();
        String created = fill("{created_at}");
        // The time for a new row, in a session of any zone.
        values.put("clock", createdLacksZone ? "clock_timestamp() at time zone 'UTC'" : "clock_timestamp()");
        values.put("true created_at", createdLacksZone ? unlessEast(created, MOVED_BACK.formatted(created)) : created);

        boolean startLacksZone = layout.column("processing_started_at").lacksZone();
        String start = fill("{processing_started_at}");
        values.put("start lacks zone", String.valueOf(startLacksZone));
        values.put("lease start", startLacksZone ? unlessEast(start, MOVED_BACK.formatted(start)) : start);
        values.put("backoff start", startLacksZone ? unlessEast(start, "null") : start);
    }

    private static String unlessEast(String time, String otherwise) {
        return "(case when " + WRITTEN_EAST.formatted(time) + " then " + otherwise + " else " + time + " end)";
    }
}
