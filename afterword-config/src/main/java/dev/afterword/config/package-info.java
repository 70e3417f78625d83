/** The relay's settings: one model, read from YAML or bound by a framework. What is null keeps its default. */
@NullMarked
package dev.afterword.config;

import org.jspecify.annotations.NullMarked;
