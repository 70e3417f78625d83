/** Micrometer meters for an outbox and its relays, and OpenTelemetry traces from commit to delivery. */
@NullMarked
package dev.afterword.observe;

import org.jspecify.annotations.NullMarked;
