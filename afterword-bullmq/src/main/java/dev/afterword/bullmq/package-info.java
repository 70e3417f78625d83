/** BullMQ from Java: a destination that adds jobs, and workers that run them, beside Node's. */
@NullMarked
package dev.afterword.bullmq;

import org.jspecify.annotations.NullMarked;
