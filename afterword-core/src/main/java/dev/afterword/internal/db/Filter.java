package dev.afterword.internal.db;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An SQL condition and the values that it binds. */
public record Filter(String sql, List<Object> values) {
    public static Filter where(String condition) {
        return new Filter(condition, List.of());
    }

    /** Adds a condition with one parameter, unless its value is null. */
    public Filter and(String condition, @Nullable Object value) {
        return value == null
                ? this
                : new Filter(
                        sql + " and " + condition,
                        Stream.concat(values.stream(), Stream.of(value)).toList());
    }

    /** Adds a condition on a {@code ?::uuid[]}, unless there are no ids. */
    public Filter andIds(String condition, List<UUID> ids) {
        return and(
                condition,
                ids.isEmpty() ? null : ids.stream().map(UUID::toString).toArray(String[]::new));
    }

    /** The statement with this condition in place of {@code :filter}, which must come before its other parameters. */
    public String into(String statement) {
        return statement.replace(":filter", sql);
    }

    /** The parameters of such a statement. */
    public @Nullable Object[] followedBy(@Nullable Object... later) {
        return Stream.concat(values.stream(), Arrays.stream(later)).toArray();
    }
}
