package dev.afterword.destination;

/**
 * Makes a destination available in YAML and Spring properties. Plug-ins are found with {@link java.util.ServiceLoader},
 * so name the class in {@code META-INF/services/dev.afterword.destination.DestinationPlugin}.
 */
public interface DestinationPlugin {
    /** The word under which a queue has this destination's settings, such as {@code webhook}. */
    String name();

    /** The record that holds those settings. */
    Class<? extends DestinationConfig> configType();
}
