package dev.afterword.internal.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private final Backlog backlog = new Backlog();

    private static DueRange row(long priority, long createdAt) {
        Instant time = Instant.ofEpochSecond(createdAt);
        return new DueRange("numbers", 0, priority, time, time);
    }

    @Test
    void retryIsOfferedOnceItsBackoffEndsWithNoScan() {
        backlog.expect(row(0, 1), Duration.ofMinutes(5));
        backlog.expect(row(0, 2), Duration.ofMillis(10));
        backlog.expect(row(0, 4), Duration.ofMillis(10));
        backlog.expect(row(7, 3), Duration.ofMillis(10));
        backlog.clear();

        await().untilAsserted(() -> assertThat(backlog.next(false))
                .containsExactly(row(7, 3), row(0, 2).union(row(0, 4))));

        backlog.exhausted(backlog.next(false));
        assertThat(backlog.next(false)).isEmpty();
    }
}
