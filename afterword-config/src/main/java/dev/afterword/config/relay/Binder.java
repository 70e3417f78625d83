package dev.afterword.config.relay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.afterword.config.ConfigException;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.support.Durations;
import java.lang.reflect.ParameterizedType;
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
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Turns YAML nodes into the records that hold settings, and remembers the line of each setting for errors. Jackson is
 * not used, as its errors quote values that may be secret, and it would read a password such as 007 as a number.
 */
final class Binder {
    private static final Pattern NAME = Pattern.compile("[\\w.-]{0,40}");
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d[\\d_]{0,10}(?:\\.0*)?");

    private static final int MOST_TYPOS = 2;

    private final Placeholders placeholders;
    private final boolean needsSecrets;
    private final Map<String, Node> nodes = new HashMap<>();

    Binder(Placeholders placeholders, boolean needsSecrets) {
        this.needsSecrets = needsSecrets;
        this.placeholders = placeholders;
    }

    /** The node of each setting that was met, by its path. */
    Map<String, Node> nodes() {
        return nodes;
    }

    <T> T section(Node node, Class<T> type, ConfigPath path) {
        Map<String, Type> known = Records.typesOf(type);
        var values = new HashMap<String, Object>();
        var destinations = new LinkedHashMap<String, Object>();
        String expected = type == QueueConfig.class
                ? "a destination and other settings"
                : "settings such as " + known.keySet().iterator().next() + ": …";
        entries(node, path, expected).forEach((name, entry) -> {
            Type kind = known.get(name);
            if (kind == null) {
                throw unknown(name, entry.getKeyNode(), type, path);
            }
            Node given = entry.getValueNode();
            ConfigPath below = note(path, name, entry.getKeyNode());
            boolean payloadInYaml =
                    type == ScheduleConfig.class && name.equals("payload") && !(given instanceof ScalarNode);
            Object value = payloadInYaml ? json(given, below).toString() : value(given, kind, below);
            (value instanceof DestinationConfig ? destinations : values).put(name, value);
        });
        return Records.create(
                type,
                component ->
                        Records.holdsDestinations(component) ? destinations : values.get(Records.nameOf(component)));
    }

    private Object value(Node node, Type type, ConfigPath path) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return generic.getRawType() == Map.class ? map(node, arguments[1], path) : list(node, arguments[0], path);
        }
        Class<?> kind = (Class<?>) type;
        if (kind == MarkConfig.class && node instanceof ScalarNode) {
            return MarkConfig.valueOf((String) scalar(node, String.class, path));
        }
        return kind.isRecord() ? section(node, kind, path) : scalar(node, kind, path);
    }

    private Map<String, Object> map(Node node, Type type, ConfigPath path) {
        var values = new LinkedHashMap<String, Object>();
        entries(node, path, "names, each with a colon and its value").forEach((written, entry) -> {
            ConfigPath below = note(path, written, entry.getKeyNode());
            String name = below.check(() -> placeholders.fill(written));
            if (values.put(name, value(entry.getValueNode(), type, note(path, name, entry.getKeyNode()))) != null) {
                throw below.problem("this is set twice");
            }
        });
        return values;
    }

    private List<Object> list(Node node, Type type, ConfigPath path) {
        List<Node> items = node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
        return items.stream().map(item -> value(item, type, path)).toList();
    }

    /** A payload that is written as YAML. A number is copied as text where JSON allows it, so it keeps its digits. */
    private JsonNode json(Node node, ConfigPath path) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        if (node instanceof SequenceNode list) {
            return json.arrayNode()
                    .addAll(list.getValue().stream()
                            .map(item -> json(item, path))
                            .toList());
        }
        if (!(node instanceof ScalarNode scalar)) {
            var object = json.objectNode();
            entries(node, path, "JSON").forEach((name, entry) -> object.set(name, json(entry.getValueNode(), path)));
            return object;
        }
        String text = scalar.getValue();
        if (node.getTag().equals(Tag.NULL)) {
            return json.nullNode();
        }
        if (node.getTag().equals(Tag.BOOL)) {
            return json.booleanNode(Boolean.parseBoolean(text));
        }
        return scalar.isPlain() && JSON_NUMBER.matcher(text).matches()
                ? json.rawValueNode(new RawValue(text))
                : json.textNode(path.check(() -> placeholders.fill(text)));
    }

    private Map<String, NodeTuple> entries(Node node, ConfigPath path, String expected) {
        if (node.getTag().equals(Tag.NULL)) {
            return Map.of();
        }
        if (!(node instanceof MappingNode mapping)) {
            throw path.problem("expected " + expected + ", but found "
                    + (node instanceof SequenceNode ? "a list" : "a single value"));
        }
        var entries = new LinkedHashMap<String, NodeTuple>();
        for (NodeTuple entry : mapping.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode name)) {
                throw path.problem("expected a name before each colon");
            }
            if (entries.put(name.getValue(), entry) != null) {
                throw note(path, name.getValue(), name).problem("this is set twice");
            }
        }
        return entries;
    }

    private Object scalar(Node node, Class<?> type, ConfigPath path) {
        if (!(node instanceof ScalarNode scalar)) {
            throw path.problem("expected a single value, but found "
                    + (node instanceof SequenceNode ? "a list" : "more settings"));
        }
        // Left to its default, an empty `secret:` would send unsigned messages.
        if (node.getTag().equals(Tag.NULL) || scalar.getValue().isBlank()) {
            throw path.problem(
                    "this has no value; give one, or leave the setting out. A value that begins with #, & or ! needs quotes");
        }
        String text;
        try {
            text = placeholders.fill(scalar.getValue()).strip();
        } catch (IllegalArgumentException e) {
            if (e instanceof Placeholders.Unavailable && type == Secret.class && !needsSecrets) {
                return Secret.missing(String.valueOf(e.getMessage()));
            }
            throw path.problem(String.valueOf(e.getMessage()));
        }
        try {
            return convert(text, type);
        } catch (IllegalArgumentException e) {
            throw path.problem(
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

    private ConfigPath note(ConfigPath path, String name, Node node) {
        ConfigPath below = path.at(name);
        nodes.put(below.path(), node);

        return below;
    }

    private ConfigException unknown(String written, Node node, Class<?> section, ConfigPath path) {
        Set<String> known = Records.typesOf(section).keySet();
        // Only the start of the name is shown. In {secret:abc}, with no space, YAML takes the secret for part of it.
        Matcher start = NAME.matcher(written);
        String name = start.lookingAt() ? start.group() : "";
        ConfigPath below = note(path, name.equals(written) ? name : name + "…", node);
        if (known.contains(name)) {
            return below.problem("put a colon and a space after " + name);
        }
        String lower = name.toLowerCase(Locale.ROOT);
        String nearest = Collections.min(known, Comparator.comparing(candidate -> distance(lower, candidate)));
        boolean mayBeDestination = section == QueueConfig.class && distance(lower, nearest) > MOST_TYPOS;
        return below.problem("unknown setting; did you mean " + nearest + "? Valid here: " + String.join(", ", known)
                + (mayBeDestination ? ". " + DestinationPlugins.ADVICE : ""));
    }

    /** The number of typos between two names. One that holds the other, as max-attempts holds attempts, has none. */
    private static int distance(String written, String known) {
        return written.contains(known) || known.contains(written)
                ? 0
                : LevenshteinDistance.getDefaultInstance().apply(written, known);
    }
}
