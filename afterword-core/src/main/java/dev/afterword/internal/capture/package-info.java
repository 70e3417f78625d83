/** Appends the inserts to a user's table to the log, from logical replication. */
@NullMarked
package dev.afterword.internal.capture;

import org.jspecify.annotations.NullMarked;
