/** From a table of your own, through BullMQ, to a Java worker. */
@NullMarked
package dev.afterword.examples.bullmq;

import org.jspecify.annotations.NullMarked;
