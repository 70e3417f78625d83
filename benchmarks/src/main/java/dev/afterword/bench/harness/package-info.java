/** What workloads and contenders are made of. */
@NullMarked
package dev.afterword.bench.harness;

import org.jspecify.annotations.NullMarked;
