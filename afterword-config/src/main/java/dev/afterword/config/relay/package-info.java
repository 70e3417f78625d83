/**
 * The relay's settings, as records that the command line reads from YAML and the starter from Spring properties. A
 * setting that is null keeps its default. The names that users write are stable; these classes gain components between
 * releases.
 */
@NullMarked
package dev.afterword.config.relay;

import org.jspecify.annotations.NullMarked;
