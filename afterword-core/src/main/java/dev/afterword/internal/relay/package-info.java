/**
 * The relay, in three layers.
 *
 * <ol>
 *   <li>{@code QueueState} makes every decision for one queue, as plain code from an event and a time to actions.
 *   <li>{@code Claimer} feeds it claims from the store, {@code QueueRunner} sends its messages, and {@code Settler}
 *       records the outcomes. They take time and threads from a {@code Context}, so a simulation can run them.
 *   <li>{@code Engine} supplies the real clock and threads.
 * </ol>
 *
 * <p>Times and waits that are plain numbers are nanoseconds, as of {@link System#nanoTime}.
 */
@NullMarked
package dev.afterword.internal.relay;

import org.jspecify.annotations.NullMarked;
