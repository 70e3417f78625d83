/** Kafka as a destination. */
@NullMarked
package dev.afterword.kafka;

import org.jspecify.annotations.NullMarked;
