/** The store on a table that the user owns. It creates nothing there, and other programs may work on it too. */
@NullMarked
package dev.afterword.internal.table;

import org.jspecify.annotations.NullMarked;
