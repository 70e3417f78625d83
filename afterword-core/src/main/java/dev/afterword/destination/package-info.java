/** What a destination implements. It knows no SQL; retries, deadlines and the breaker belong to the relay. */
@NullMarked
package dev.afterword.destination;

import org.jspecify.annotations.NullMarked;
