/** One small adapter for each system that is measured. */
@NullMarked
package dev.afterword.bench.contenders;

import org.jspecify.annotations.NullMarked;
