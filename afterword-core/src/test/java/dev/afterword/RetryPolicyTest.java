package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
    @Test
    void defaultScheduleRunsForAboutThreeDays() {
        assertThat(RetryPolicy.DEFAULT.total()).isBetween(Duration.ofHours(66), Duration.ofHours(80));
    }

    @Test
    void waitsTripleUpToTheMaximumLessJitter() {
        var policy = new RetryPolicy(1000, Duration.ofSeconds(1), Duration.ofSeconds(10));

        assertThat(IntStream.of(1, 2, 3, 4, 999)
                        .mapToLong(n -> policy.backoff(n, 0).toSeconds()))
                .containsExactly(1L, 3L, 9L, 10L, 10L);
        assertThat(policy.backoff(4, 1)).hasSeconds(8);
    }

    @Test
    void badSettingsAreRefusedAtOnce() {
        assertThatThrownBy(() -> new RetryPolicy(0, Duration.ofSeconds(1), Duration.ofSeconds(1)))
                .hasMessageContaining("attempts");
        assertThatThrownBy(() -> new RetryPolicy(1, Duration.ofSeconds(2), Duration.ofSeconds(1)))
                .hasMessage("max (1s) is shorter than initial (2s)");
    }
}
