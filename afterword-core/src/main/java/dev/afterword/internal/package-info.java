/** Shared by the internals. Not API. */
@NullMarked
package dev.afterword.internal;

import org.jspecify.annotations.NullMarked;
