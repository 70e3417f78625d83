/** What is measured, among whom, and against which targets. */
@NullMarked
package dev.afterword.bench.workloads;

import org.jspecify.annotations.NullMarked;
