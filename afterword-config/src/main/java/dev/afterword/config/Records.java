package dev.afterword.config;

import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and makes the model's records by their components, so that a new setting is declared in one place. */
final class Records {
    private static final Pattern CAPITAL = Pattern.compile("[A-Z]");

    private Records() {}

    /** A record's components by the names that users write, such as {@code shutdown-grace}. */
    static Map<String, RecordComponent> settingsOf(Class<?> type) {
        var settings = new LinkedHashMap<String, RecordComponent>();
        for (RecordComponent component : type.getRecordComponents()) {
            settings.put(CAPITAL.matcher(component.getName()).replaceAll("-$0").toLowerCase(Locale.ROOT), component);
        }
        return settings;
    }

    static <T> T create(Class<T> type, Function<RecordComponent, @Nullable Object> values) {
        RecordComponent[] components = type.getRecordComponents();
        Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        Object[] arguments = Stream.of(components).map(values).toArray();
        try {
            return type.getDeclaredConstructor(types).newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Could not make a " + type.getSimpleName(), e);
        }
    }

    static <T> T empty(Class<T> type) {
        return create(type, component -> null);
    }

    static @Nullable Object read(RecordComponent component, Object record) {
        try {
            return component.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Could not read " + component, e);
        }
    }

    /** The own value laid over the inherited one: sections and maps setting by setting, anything else whole. */
    static @Nullable Object overlay(@Nullable Object inherited, @Nullable Object own) {
        if (inherited == null || own == null) {
            return own == null ? inherited : own;
        }
        if (own instanceof Record) {
            return create(own.getClass(), component -> overlay(read(component, inherited), read(component, own)));
        }
        if (own instanceof Map<?, ?> entries) {
            var all = new LinkedHashMap<Object, Object>((Map<?, ?>) inherited);
            all.putAll(entries);
            return all;
        }
        return own;
    }
}
