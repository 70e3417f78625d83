/** The command line. It parses and prints; what it does to messages is the core's. */
@NullMarked
package dev.afterword.cli;

import org.jspecify.annotations.NullMarked;
