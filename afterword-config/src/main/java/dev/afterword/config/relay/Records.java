package dev.afterword.config.relay;

import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists, makes and merges the records that hold settings, by reflection, so that a new setting is declared in one
 * place.
 */
public final class Records {
    private static final Pattern CAPITAL = Pattern.compile("[A-Z]");

    // Java looks a record's components up anew each time, which is slow for thousands of queues.
    private static final Map<Class<?>, Map<String, RecordComponent>> SETTINGS = new ConcurrentHashMap<>();

    private Records() {}

    /** A record's components in order, by the names that users write, such as {@code shutdown-grace}. */
    private static Map<String, RecordComponent> settingsOf(Class<?> type) {
        return SETTINGS.computeIfAbsent(type, Records::lookUp);
    }

    /** The type of each setting that users may write in this record, with the destinations in their component's place. */
    public static Map<String, Type> typesOf(Class<?> type) {
        var types = new LinkedHashMap<String, Type>();
        settingsOf(type)
                .forEach((name, component) -> types.putAll(
                        holdsDestinations(component)
                                ? DestinationPlugins.types()
                                : Map.of(name, component.getGenericType())));
        return types;
    }

    static boolean holdsDestinations(RecordComponent component) {
        return component.getDeclaringRecord() == QueueConfig.class
                && component.getName().equals("destinations");
    }

    static String nameOf(RecordComponent component) {
        return CAPITAL.matcher(component.getName()).replaceAll("-$0").toLowerCase(Locale.ROOT);
    }

    private static Map<String, RecordComponent> lookUp(Class<?> type) {
        var settings = new LinkedHashMap<String, RecordComponent>();
        for (RecordComponent component : type.getRecordComponents()) {
            settings.put(nameOf(component), component);
        }
        return Collections.unmodifiableMap(settings);
    }

    static <T> T create(Class<T> type, Function<RecordComponent, @Nullable Object> values) {
        Collection<RecordComponent> components = settingsOf(type).values();
        Class<?>[] types = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
        Object[] arguments = components.stream().map(values).toArray();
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

    /** The values of the settings that a record has. */
    static Stream<Object> values(Object record) {
        return settingsOf(record.getClass()).values().stream()
                .flatMap(component -> Stream.ofNullable(read(component, record)));
    }

    /** Merges a value into an inherited one. Records and maps merge setting by setting; any other value replaces it. */
    static @Nullable Object overlay(@Nullable Object inherited, @Nullable Object own) {
        if (inherited == null || own == null) {
            return own == null ? inherited : own;
        }
        if (own instanceof Record) {
            return create(own.getClass(), component -> overlay(read(component, inherited), read(component, own)));
        }
        if (own instanceof Map<?, ?> entries) {
            var all = new LinkedHashMap<Object, Object>((Map<?, ?>) inherited);
            entries.forEach((name, value) -> all.merge(name, value, Records::overlay));
            return all;
        }
        return own;
    }
}
