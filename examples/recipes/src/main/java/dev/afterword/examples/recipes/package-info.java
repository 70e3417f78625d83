/** The same payment, recorded and staged in one transaction with each way of reaching the database. */
@NullMarked
package dev.afterword.examples.recipes;

import org.jspecify.annotations.NullMarked;
