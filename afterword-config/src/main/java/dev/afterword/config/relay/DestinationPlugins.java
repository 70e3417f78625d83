package dev.afterword.config.relay;

import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import java.util.Collections;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Finds the destinations that the modules on the class path offer, so that no code here has to name one. */
public final class DestinationPlugins {
    /** What to tell someone who wrote an unknown name in a queue, and may have meant a destination. */
    public static final String ADVICE =
            "A destination needs its module as a dependency, as kafka needs dev.afterword:afterword-kafka";

    private static final Map<String, Class<? extends DestinationConfig>> TYPES = load();

    private DestinationPlugins() {}

    /** The record of each destination's settings, by the destination's name. */
    public static Map<String, Class<? extends DestinationConfig>> types() {
        return TYPES;
    }

    private static Map<String, Class<? extends DestinationConfig>> load() {
        var types = new TreeMap<String, Class<? extends DestinationConfig>>();
        for (DestinationPlugin plugin :
                ServiceLoader.load(DestinationPlugin.class, DestinationPlugins.class.getClassLoader())) {
            Class<?> other = types.put(plugin.name(), plugin.configType());
            if (other != null) {
                throw new IllegalStateException("Two destinations are named " + plugin.name() + ": " + other.getName()
                        + " and " + plugin.configType().getName() + ". Remove one from the class path.");
            }
        }
        return Collections.unmodifiableMap(types);
    }
}
