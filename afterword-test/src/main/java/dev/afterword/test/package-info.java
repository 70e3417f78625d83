/** A JUnit extension for testing code that stages or handles messages, on a real PostgreSQL. */
@NullMarked
package dev.afterword.test;

import org.jspecify.annotations.NullMarked;
