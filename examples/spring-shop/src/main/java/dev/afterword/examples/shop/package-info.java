/** A shop that prints one ticket for each Shopify order, whatever crashes or arrives twice. */
@NullMarked
package dev.afterword.examples.shop;

import org.jspecify.annotations.NullMarked;
