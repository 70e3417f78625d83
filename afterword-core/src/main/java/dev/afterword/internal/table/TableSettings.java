package dev.afterword.internal.table;

import dev.afterword.support.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a user calls the columns and statuses of their table, where Afterword could not tell by itself. The keys are
 * Afterword's own names for them.
 */
public record TableSettings(Map<String, String> columns, Map<String, String> statuses) {
    public static final TableSettings NONE = new TableSettings(Map.of(), Map.of());

    public TableSettings withColumns(Map<String, String> names) {
        return new TableSettings(keyedBy(Layout.COLUMNS, "column", names), statuses);
    }

    public TableSettings withStatuses(Map<String, String> words) {
        return new TableSettings(columns, keyedBy(Layout.STATUSES, "status", words));
    }

    // YAML and Spring spell keys in their own styles, such as error-message.
    private static Map<String, String> keyedBy(List<String> known, String what, Map<String, String> given) {
        var result = new HashMap<String, String>();
        given.forEach((key, value) -> {
            String name = known.stream()
                    .filter(candidate -> Column.plain(candidate).equals(Column.plain(key)))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "Afterword has no " + what + " " + Texts.quote(key) + ". Use " + String.join(", ", known)));
            if (value == null || value.isBlank() || !Texts.storable(value)) {
                throw new IllegalArgumentException("Give your name for the " + what + " " + name);
            }
            result.put(name, value);
        });
        return Map.copyOf(result);
    }
}
