/** Connections, transactions and migrations. */
@NullMarked
package dev.afterword.internal.db;

import org.jspecify.annotations.NullMarked;
