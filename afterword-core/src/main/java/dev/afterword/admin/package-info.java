/** What operators see and do: lag, dead letters, replay, pause and prune. */
@NullMarked
package dev.afterword.admin;

import org.jspecify.annotations.NullMarked;
