/** Stages a message at each tick of a cron schedule. */
@NullMarked
package dev.afterword.internal.schedule;

import org.jspecify.annotations.NullMarked;
