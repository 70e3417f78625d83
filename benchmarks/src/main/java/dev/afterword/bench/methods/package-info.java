/** The ways of measuring. Each is the same for every contender. */
@NullMarked
package dev.afterword.bench.methods;

import org.jspecify.annotations.NullMarked;
