package dev.afterword.internal.table;

import dev.afterword.Message;
import java.time.Instant;

/**
 * A stretch of the table's index where a claim should search: the rows of one queue and priority that were created from
 * {@code first} to {@code last}. Some of them are due.
 *
 * @param poisonLevel see {@link Rows#POISON_LEVEL}
 */
record DueRange(String queue, int poisonLevel, long priority, Instant first, Instant last) {
    static DueRange of(Message<?> row, int poisonLevel) {
        return new DueRange(row.queue(), poisonLevel, row.priority(), row.stagedAt(), row.stagedAt());
    }

    DueRange union(DueRange other) {
        return new DueRange(
                queue,
                poisonLevel,
                priority,
                first.isBefore(other.first) ? first : other.first,
                last.isAfter(other.last) ? last : other.last);
    }

    DueRange from(Instant time) {
        return new DueRange(queue, poisonLevel, priority, time, last);
    }
}
