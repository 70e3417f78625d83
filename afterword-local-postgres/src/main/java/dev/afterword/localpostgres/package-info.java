/** A real PostgreSQL that needs no installation. */
@NullMarked
package dev.afterword.localpostgres;

import org.jspecify.annotations.NullMarked;
