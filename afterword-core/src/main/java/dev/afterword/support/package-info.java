/** Checks and conversions that destinations and tools share with the core, so that all of them refuse and report alike. */
@NullMarked
package dev.afterword.support;

import org.jspecify.annotations.NullMarked;
