package dev.afterword.internal.table;

import dev.afterword.Message;
import java.time.Instant;

/** The rows of one queue and priority that were created from {@code first} to {@code last}, some of them due. */
record Span(String queue, int suspicion, long priority, Instant first, Instant last) {
    static Span of(Message<?> row, int suspicion) {
        return new Span(row.queue(), suspicion, row.priority(), row.stagedAt(), row.stagedAt());
    }

    Span union(Span other) {
        return new Span(
                queue,
                suspicion,
                priority,
                first.isBefore(other.first) ? first : other.first,
                last.isAfter(other.last) ? last : other.last);
    }

    Span from(Instant time) {
        return new Span(queue, suspicion, priority, time, last);
    }
}
