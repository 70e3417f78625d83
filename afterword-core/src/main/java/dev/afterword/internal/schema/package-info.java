/** Numbered, forward-only migrations. */
@NullMarked
package dev.afterword.internal.schema;

import org.jspecify.annotations.NullMarked;
