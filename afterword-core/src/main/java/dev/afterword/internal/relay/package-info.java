/**
 * The relay. A {@link dev.afterword.internal.relay.Poller} claims for the {@link
 * dev.afterword.internal.relay.QueueRunner} of each queue, whose workers send; a {@link
 * dev.afterword.internal.relay.Settler} records the outcomes. Times here are {@link System#nanoTime} readings.
 */
@NullMarked
package dev.afterword.internal.relay;

import org.jspecify.annotations.NullMarked;
