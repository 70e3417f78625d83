package dev.afterword.config.relay;

import dev.afterword.config.ConfigException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Optional;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;

/**
 * Refuses a document that is too large or too deep. It counts the parser's events, before any tree is built in memory.
 */
final class YamlLimits {
    static final int MOST_NODES = 100_000;
    private static final int DEEPEST = 32;

    private record Open(Optional<Anchor> anchor, int nodesBefore) {}

    private YamlLimits() {}

    /** An alias counts as all that it stands for. */
    static void check(Path file, Iterable<Event> events) {
        var open = new ArrayDeque<Open>();
        var sizes = new HashMap<Anchor, Integer>();
        int nodes = 0;
        for (Event event : events) {
            if (event instanceof CollectionEndEvent) {
                Open ended = open.pop();
                int size = nodes - ended.nodesBefore();
                ended.anchor().ifPresent(anchor -> sizes.put(anchor, size));
            } else if (event instanceof AliasEvent alias) {
                if (open.stream().anyMatch(outer -> outer.anchor().equals(alias.getAnchor()))) {
                    throw problem(file, event, "an alias stands inside its own anchor");
                }
                nodes += sizes.getOrDefault(alias.getAlias(), 1);
            } else if (event instanceof CollectionStartEvent start) {
                open.push(new Open(start.getAnchor(), nodes++));
            } else if (event instanceof NodeEvent) {
                nodes++;
            }
            if (open.size() > DEEPEST) {
                throw problem(file, event, "nested more than " + DEEPEST + " deep");
            }
            if (nodes > MOST_NODES) {
                throw problem(file, event, "over the limit of 100,000 names and values; use defaults and patterns");
            }
        }
    }

    private static ConfigException problem(Path file, Event at, String text) {
        return new ConfigException(Yaml.where(file, at.getStartMark()), text);
    }
}
