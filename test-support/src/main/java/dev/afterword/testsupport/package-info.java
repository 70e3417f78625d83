/** Servers, processes and tools for Afterword's own tests. */
@NullMarked
package dev.afterword.testsupport;

import org.jspecify.annotations.NullMarked;
