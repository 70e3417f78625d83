package dev.afterword.spring;

import dev.afterword.config.relay.DestinationPlugins;
import dev.afterword.config.relay.MarkConfig;
import dev.afterword.config.relay.QueueConfig;
import dev.afterword.config.relay.Records;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.destination.DestinationConfig;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/**
 * Matches property names against the records that hold settings, before Spring binds them. Left alone, Spring would cut
 * a queue's name at its first dot, drop a pattern's star, and ignore a misspelled setting.
 */
final class PropertyNames {
    static final String PREFIX = "afterword";

    /** The component of {@link QueueConfig} that holds the destinations. Users leave it out of their names. */
    static final String DESTINATIONS = ".destinations";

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

    /** What to say of a name that is no setting: the settings of the deepest section that it reaches. */
    static String unknown(String name) {
        List<String> path = path(name);
        Class<?> deepest = RelayConfig.class;
        for (String element : path.subList(0, Math.max(0, path.size() - 1))) {
            for (var setting : Records.typesOf(deepest).entrySet()) {
                ResolvableType type = ResolvableType.forType(setting.getValue());
                Class<?> inside = (type.toClass() == Map.class ? type.getGeneric(1) : type).toClass();
                if (matches(setting.getKey(), element) && inside.isRecord()) {
                    deepest = inside;
                }
            }
        }
        String valid = (deepest == RelayConfig.class ? MODELS.stream() : Stream.<Class<?>>of(deepest))
                .flatMap(model -> Records.typesOf(model).keySet().stream())
                .collect(Collectors.joining(", "));
        return "there is no such setting; here there are " + valid
                + (deepest == QueueConfig.class ? ". " + DestinationPlugins.ADVICE : "");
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
        boolean shortForm = kind == MarkConfig.class && path.isEmpty();
        if ((kind.isRecord() && !shortForm) || kind == Map.class) {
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
        for (Map.Entry<String, Type> setting : Records.typesOf(type.toClass()).entrySet()) {
            if (matches(setting.getKey(), key)) {
                ResolvableType inside = ResolvableType.forType(setting.getValue());
                String parent = DestinationConfig.class.isAssignableFrom(inside.toClass()) ? DESTINATIONS : "";
                return below(inside, rest).map(tail -> parent + "." + setting.getKey() + tail);
            }
        }
        return Optional.empty();
    }

    private static boolean matches(String setting, String key) {
        return setting.replace("-", "").equalsIgnoreCase(key.replaceAll("[-_.]", ""));
    }
}
