/** Real brokers on loopback, in folders of their own, for tests and benchmarks. */
@NullMarked
package dev.afterword.brokers;

import org.jspecify.annotations.NullMarked;
