package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.RateLimit;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
    private final RateLimiter limiter = new RateLimiter(RateLimit.perSecond(50), "mail");

    @Test
    void booksATenthOfASecondAndNoMoreThanIsWaiting() {
        assertThat(limiter.booking(1000)).isEqualTo(new RateLimiter.Booking("queue mail", Duration.ofMillis(20), 5));
        assertThat(limiter.booking(2).count()).isEqualTo(2);
    }

    @Test
    void bookedStartsAreEvenlySpaced() {
        assertThat(limiter.exhausted(0)).isTrue();
        limiter.booked(7 * MILLISECOND, 2);

        assertThat(limiter.untilNext(0)).isEqualTo(7 * MILLISECOND);
        limiter.use(1);
        assertThat(limiter.untilNext(0)).isEqualTo(27 * MILLISECOND);
        limiter.use(1);
        assertThat(limiter.exhausted(0)).isTrue();
    }

    @Test
    void missedStartsAreDroppedAndMakeNoBurst() {
        limiter.booked(0, 5);

        assertThat(limiter.exhausted(70 * MILLISECOND)).isFalse();
        assertThat(limiter.untilNext(70 * MILLISECOND)).isEqualTo(-10 * MILLISECOND);
        assertThat(limiter.exhausted(200 * MILLISECOND)).isTrue();
    }

    @Test
    void spacingIsRoundedUpSoThatTheRateIsNeverPassed() {
        assertThat(new RateLimiter(RateLimit.perSecond(3), "mail").booking(1).spacing())
                .isEqualTo(Duration.ofNanos(333_334_000));
    }
}
