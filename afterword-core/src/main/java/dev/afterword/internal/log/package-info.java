/** The default store: an append-only log, queued in batches. Its logic is in the schema's functions. */
@NullMarked
package dev.afterword.internal.log;

import org.jspecify.annotations.NullMarked;
