/**
 * What reads settings from YAML or Spring properties needs, a destination's own module included: paths, secrets and
 * errors.
 */
@NullMarked
package dev.afterword.config;

import org.jspecify.annotations.NullMarked;
