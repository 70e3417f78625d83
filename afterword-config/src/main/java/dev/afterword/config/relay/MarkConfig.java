package dev.afterword.config.relay;

import dev.afterword.Capture;
import dev.afterword.config.ConfigPath;
import org.jspecify.annotations.Nullable;

/**
 * How a polled table marks the rows that have been taken. A single value may stand in place of these settings.
 *
 * @param column a timestamp, a boolean or a status; or delete, to delete each row that is taken
 * @param unsent the status of a row that is to be sent
 * @param sent the status that a row gets when it is taken
 */
public record MarkConfig(
        @Nullable String column,
        @Nullable String unsent,
        @Nullable String sent) {

    /** Reads the short form, such as {@code mark: processed_at}. Spring finds this method by its name. */
    public static MarkConfig valueOf(String column) {
        return new MarkConfig(column, null, null);
    }

    Capture.Mark mark(ConfigPath path) {
        String name = path.required("column", column, value -> value);
        return name.equalsIgnoreCase("delete") && unsent == null && sent == null
                ? Capture.Mark.DELETE
                : path.check(() -> new Capture.Mark(name, unsent, sent));
    }
}
