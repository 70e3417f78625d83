/** The one model of the settings, for the command line and the starter alone. What is null keeps its default. */
@NullMarked
package dev.afterword.config.internal;

import org.jspecify.annotations.NullMarked;
