/** What the relay and the outbox ask of a store. A store knows no destination. */
@NullMarked
package dev.afterword.internal.store;

import org.jspecify.annotations.NullMarked;
