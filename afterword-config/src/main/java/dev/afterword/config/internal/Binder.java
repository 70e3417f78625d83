package dev.afterword.config.internal;

import dev.afterword.config.ConfigException;
import dev.afterword.support.Durations;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Binds YAML nodes to the model, strictly, and notes where each setting stands. Text is never read as a number. */
final class Binder {
    private static final Pattern NAME = Pattern.compile("[\\w.-]{0,40}");
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d[\\d_]{0,10}(?:\\.0*)?");

    private final Placeholders placeholders;
    private final Map<String, Node> nodes = new HashMap<>();

    Binder(Placeholders placeholders) {
        this.placeholders = placeholders;
    }

    /** The node of each setting that was met, by its path. */
    Map<String, Node> nodes() {
        return nodes;
    }

    <T> T section(Node node, Class<T> type, Place place) {
        Map<String, RecordComponent> known = Records.settingsOf(type);
        var values = new HashMap<String, @Nullable Object>();
        String expected = "settings such as " + known.keySet().iterator().next() + ": …";
        entries(node, place, expected).forEach((name, entry) -> {
            RecordComponent component = known.get(name);
            if (component == null) {
                throw unknown(name, entry.getKeyNode(), known.keySet(), place);
            }
            values.put(
                    component.getName(),
                    value(entry.getValueNode(), component.getGenericType(), note(place, name, entry.getKeyNode())));
        });
        return Records.create(type, component -> values.get(component.getName()));
    }

    private Object value(Node node, Type type, Place place) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return generic.getRawType() == Map.class ? map(node, arguments[1], place) : list(node, arguments[0], place);
        }
        Class<?> kind = (Class<?>) type;
        return kind.isRecord() ? section(node, kind, place) : scalar(node, kind, place);
    }

    private Map<String, Object> map(Node node, Type type, Place place) {
        var values = new LinkedHashMap<String, Object>();
        entries(node, place, "names, each with a colon and its value").forEach((written, entry) -> {
            Place below = note(place, written, entry.getKeyNode());
            String name = below.check(() -> placeholders.fill(written));
            if (values.put(name, value(entry.getValueNode(), type, note(place, name, entry.getKeyNode()))) != null) {
                throw below.problem("this is set twice");
            }
        });
        return values;
    }

    private List<Object> list(Node node, Type type, Place place) {
        List<Node> items = node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
        return items.stream().map(item -> value(item, type, place)).toList();
    }

    private Map<String, NodeTuple> entries(Node node, Place place, String expected) {
        if (node.getTag().equals(Tag.NULL)) {
            return Map.of();
        }
        if (!(node instanceof MappingNode mapping)) {
            throw place.problem("expected " + expected + ", but found "
                    + (node instanceof SequenceNode ? "a list" : "a single value"));
        }
        var entries = new LinkedHashMap<String, NodeTuple>();
        for (NodeTuple entry : mapping.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode name)) {
                throw place.problem("expected a name before each colon");
            }
            if (entries.put(name.getValue(), entry) != null) {
                throw note(place, name.getValue(), name).problem("this is set twice");
            }
        }
        return entries;
    }

    private Object scalar(Node node, Class<?> type, Place place) {
        if (!(node instanceof ScalarNode scalar)) {
            throw place.problem("expected a single value, but found "
                    + (node instanceof SequenceNode ? "a list" : "more settings"));
        }
        // Left to its default, an empty `secret:` would send unsigned messages.
        if (node.getTag().equals(Tag.NULL) || scalar.getValue().isBlank()) {
            throw place.problem(
                    "this has no value; give one, or leave the setting out. A value that begins with #, & or ! needs quotes");
        }
        String text = place.check(() -> placeholders.fill(scalar.getValue())).strip();
        try {
            return convert(text, type);
        } catch (IllegalArgumentException e) {
            throw place.problem(
                    text.equals(scalar.getValue().strip())
                            ? String.valueOf(e.getMessage())
                            : "the value of " + scalar.getValue() + " is not a valid "
                                    + type.getSimpleName().toLowerCase(Locale.ROOT));
        }
    }

    private Object convert(String text, Class<?> type) {
        if (type == Duration.class) {
            return Durations.parse(text);
        }
        if (type == Path.class) {
            return placeholders.beside(text);
        }
        if (type == Integer.class) {
            return integer(text);
        }
        if (type == Boolean.class) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on" -> true;
                case "false", "no", "off" -> false;
                default -> throw new IllegalArgumentException("expected true or false");
            };
        }
        return type == Secret.class ? Secret.of(text) : text;
    }

    private static int integer(String text) {
        // 1.000 is a thousand to some and one to others.
        if (INTEGER.matcher(text).matches() && !text.endsWith(".000")) {
            long value = Long.parseLong(text.replaceAll("_|\\.0*", ""));
            if (value == (int) value) {
                return (int) value;
            }
        }
        throw new IllegalArgumentException("expected a whole number, in digits alone, of at most " + Integer.MAX_VALUE);
    }

    private Place note(Place place, String name, Node node) {
        Place below = place.at(name);
        nodes.put(below.path(), node);

        return below;
    }

    private ConfigException unknown(String written, Node node, Set<String> known, Place place) {
        // Only as far as it looks like a name: in {secret:abc}, with no space, the value is part of it.
        Matcher start = NAME.matcher(written);
        String name = start.lookingAt() ? start.group() : "";
        Place below = note(place, name.equals(written) ? name : name + "…", node);
        if (known.contains(name)) {
            return below.problem("put a colon and a space after " + name);
        }
        String lower = name.toLowerCase(Locale.ROOT);
        String nearest = Collections.min(
                known,
                Comparator.comparing(
                        candidate -> LevenshteinDistance.getDefaultInstance().apply(lower, candidate)
                                - (candidate.contains(lower) || lower.contains(candidate)
                                        ? Math.abs(candidate.length() - lower.length())
                                        : 0)));
        return below.problem("unknown setting; did you mean " + nearest + "? Valid here: " + String.join(", ", known));
    }
}
