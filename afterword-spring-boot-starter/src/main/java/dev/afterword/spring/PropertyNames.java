package dev.afterword.spring;

import dev.afterword.config.internal.RelayConfig;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/**
 * Reads property names against the settings' records. Left alone, Spring would cut a queue's name at its first dot,
 * drop a pattern's star, and ignore a misspelled setting.
 */
final class PropertyNames {
    static final String PREFIX = "afterword";

    private static final Pattern ELEMENT = Pattern.compile("\\[([^]]*)]|([^.\\[]+)");
    private static final List<Class<?>> MODELS = List.of(RelayConfig.class, StarterSettings.class);

    private PropertyNames() {}

    static boolean isOurs(String name) {
        return name.regionMatches(true, 0, PREFIX + ".", 0, PREFIX.length() + 1);
    }

    /** The name as Spring's binder needs it, with each key of a map in brackets; empty if it is no setting. */
    static Optional<String> canonical(String name) {
        List<String> path = path(name);
        return MODELS.stream()
                .flatMap(model -> below(ResolvableType.forClass(model), path).stream())
                .findFirst()
                .map(rest -> PREFIX + rest);
    }

    /** The settings beside the part of this name that is not one. */
    static List<String> alternatives(String name) {
        List<String> path = path(name);
        Class<?> deepest = RelayConfig.class;
        for (String element : path.subList(0, Math.max(0, path.size() - 1))) {
            for (RecordComponent component : deepest.getRecordComponents()) {
                ResolvableType type = ResolvableType.forType(component.getGenericType());
                Class<?> inside = (type.toClass() == Map.class ? type.getGeneric(1) : type).toClass();
                if (matches(component, element) && inside.isRecord()) {
                    deepest = inside;
                }
            }
        }
        return (deepest == RelayConfig.class ? MODELS.stream() : Stream.<Class<?>>of(deepest))
                .flatMap(model -> Stream.of(model.getRecordComponents()))
                .map(PropertyNames::dashed)
                .toList();
    }

    private static List<String> path(String name) {
        return ELEMENT.matcher(name)
                .results()
                .skip(1)
                .map(match -> match.group(match.group(1) != null ? 1 : 2))
                .toList();
    }

    private static Optional<String> below(ResolvableType type, List<String> path) {
        Class<?> kind = type.toClass();
        if (kind.isRecord() || kind == Map.class) {
            return IntStream.rangeClosed(1, path.size())
                    .mapToObj(length ->
                            entry(type, String.join(".", path.subList(0, length)), path.subList(length, path.size())))
                    .flatMap(Optional::stream)
                    .findFirst();
        }
        if (kind == List.class && path.size() == 1 && path.get(0).matches("\\d+")) {
            return Optional.of("[" + path.get(0) + "]");
        }
        return path.isEmpty() ? Optional.of("") : Optional.empty();
    }

    private static Optional<String> entry(ResolvableType type, String key, List<String> rest) {
        if (type.toClass() == Map.class) {
            return below(type.getGeneric(1), rest).map(tail -> "[" + key + "]" + tail);
        }
        return Stream.of(type.toClass().getRecordComponents())
                .filter(component -> matches(component, key))
                .findFirst()
                .flatMap(component -> below(ResolvableType.forType(component.getGenericType()), rest)
                        .map(tail -> "." + dashed(component) + tail));
    }

    private static boolean matches(RecordComponent component, String key) {
        return component.getName().equalsIgnoreCase(key.replaceAll("[-_.]", ""));
    }

    private static String dashed(RecordComponent component) {
        return DataObjectPropertyName.toDashedForm(component.getName());
    }
}
