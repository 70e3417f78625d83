/** Stage messages in a business transaction, and relay them at least once. Start at {@link dev.afterword.Outbox}. */
@NullMarked
package dev.afterword;

import org.jspecify.annotations.NullMarked;
