/** A small shop, its relay and its printer, taken through three failures with real processes. */
@NullMarked
package dev.afterword.demo;

import org.jspecify.annotations.NullMarked;
