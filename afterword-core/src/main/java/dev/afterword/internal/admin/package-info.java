/** Administration, written once for both stores. */
@NullMarked
package dev.afterword.internal.admin;

import org.jspecify.annotations.NullMarked;
