/** The inbox's housekeeping. */
@NullMarked
package dev.afterword.internal.inbox;

import org.jspecify.annotations.NullMarked;
