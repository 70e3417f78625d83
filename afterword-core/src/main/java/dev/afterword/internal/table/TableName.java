package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Texts;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's name as a user types it: {@code name} or {@code schema.name}, either part in double quotes or not. */
public final class TableName {
    private static final String PART = "(\"(?:[^\"\\p{Cntrl}]|\"\"){1,63}\"|[^\".\\p{Cntrl}]{1,63})";
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    private final String text;
    private final @Nullable String schema;
    private final String table;

    public TableName(String typed) {
        text = requireNonNull(typed, "The table name is null").strip();
        Matcher parts = NAME.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("The table name " + Texts.quote(typed)
                    + " is not valid: write name or schema.name, with double quotes around a part that holds a dot");
        }
        schema = parts.group(1);
        table = parts.group(2);
    }

    /** What the schema may be called; nothing if the search path decides. */
    String[] schemas() {
        return schema == null ? new String[0] : spellings(schema);
    }

    String[] tables() {
        return spellings(table);
    }

    /** The table's own name, without schema or quotes. */
    public String bare() {
        return tables()[0];
    }

    // Without quotes, SQL would fold the name, but people also type "OutboxJob" as their ORM shows it.
    private static String[] spellings(String part) {
        return part.startsWith("\"")
                ? new String[] {part.substring(1, part.length() - 1).replace("\"\"", "\"")}
                : new String[] {part, part.toLowerCase(Locale.ROOT)};
    }

    @Override
    public String toString() {
        return text;
    }
}
