package dev.afterword.destination;

import dev.afterword.config.ConfigPath;

/**
 * A destination's settings, as users write them in YAML or Spring properties. Implement it with a public record. Each
 * component is one setting, written with dashes ({@code caFile} is {@code ca-file}), and is null if it was left out.
 *
 * <p>A component is a String, Integer, Boolean, Duration, Path or {@link dev.afterword.config.Secret}, another such
 * record, or a List of these or a Map of them by name.
 */
public interface DestinationConfig {
    /** Makes the destination, and connects to nothing. Apply the settings through the path, so that errors name them. */
    Destination create(ConfigPath path);
}
