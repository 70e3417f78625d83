/** What Afterword's other modules use of the core beside its API. Not API. */
@NullMarked
package dev.afterword.internal.shared;

import org.jspecify.annotations.NullMarked;
