/** The command behind {@code bin/bench}: it runs the trials, saves their results and reports them. */
@NullMarked
package dev.afterword.bench;

import org.jspecify.annotations.NullMarked;
