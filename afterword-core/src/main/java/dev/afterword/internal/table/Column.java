package dev.afterword.internal.table;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a user's table, with what is needed to judge whether Afterword can read and write it.
 *
 * @param type the catalog's name of its base type, such as {@code int4}, or {@code enum}
 * @param sqlType the base type as a cast names it
 * @param modifier its length or precision as the catalog keeps it, or -1
 * @param labels the values of an enum
 * @param checks the conditions that it or its domain must meet, where they read no other column
 * @param numbered whether a sequence fills it
 * @param defaultValue as an SQL expression
 */
public record Column(
        String name,
        String quoted,
        String type,
        String sqlType,
        int modifier,
        List<String> labels,
        List<String> checks,
        boolean generated,
        boolean numbered,
        boolean notNull,
        @Nullable String defaultValue) {

    public static final List<String> TEXT = List.of("text", "varchar", "bpchar");
    public static final List<String> INTEGER = List.of("int4", "int2", "int8");
    public static final List<String> TIME = List.of("timestamptz", "timestamp");
    public static final List<String> JSON = List.of("jsonb", "json");

    /** The catalog adds this to the declared length of a text. */
    private static final int LENGTH_OFFSET = 4;

    private static final Pattern LITERAL = Pattern.compile("'([^']+)'");

    /** A name without its style, so that created_at, created-at and createdAt are the same. */
    public static String plain(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    /** A text as an SQL constant, which the planner needs in order to use a partial index. */
    public static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** SQL for about how many bytes a value has. It reads the value only if that is compressed. */
    public static String sizeOf(String value) {
        return "coalesce(case when pg_column_compression(%1$s) is null then pg_column_size(%1$s)".formatted(value)
                + " else octet_length(%s::text) end, 0)".formatted(value);
    }

    public boolean isOneOf(List<String> types) {
        return types.contains(type);
    }

    /** Whether it is a timestamp with no time zone. Afterword writes UTC there, as ORMs do. */
    public boolean lacksZone() {
        return type.equals("timestamp");
    }

    /** The most characters that it holds. */
    public int length() {
        return isOneOf(TEXT) && modifier >= 0 ? modifier - LENGTH_OFFSET : Integer.MAX_VALUE;
    }

    /** The words that its enum, its checks and its default mention. */
    public List<String> words() {
        Stream<String> mentioned = Stream.concat(checks.stream(), Stream.ofNullable(defaultValue))
                .flatMap(sql -> LITERAL.matcher(sql).results().map(match -> match.group(1)));
        return Stream.concat(labels.stream(), mentioned).distinct().toList();
    }

    /** Those words, for an error. */
    public String knownWords() {
        return words().isEmpty() ? "" : " (it knows " + String.join(", ", words()) + ")";
    }

    /** Whether it may hold this word. The server runs the checks, so they may be of any form. */
    public boolean canHold(Connection connection, String word) throws SQLException {
        if (word.length() > length() || (type.equals("enum") && !labels.contains(word))) {
            return false;
        } else if (checks.isEmpty()) {
            return true;
        }
        // A table's check names the column, and a domain's check calls it VALUE.
        String query = "select (select (%s) is not false from (select value as %s) t) from (select %s::%s as value) v"
                .formatted(
                        checks.stream().collect(Collectors.joining(") and (", "(", ")")),
                        quoted,
                        literal(word),
                        sqlType);
        try (var statement = connection.createStatement();
                var result = statement.executeQuery(query)) {
            return result.next() && result.getBoolean(1);
        }
    }
}
