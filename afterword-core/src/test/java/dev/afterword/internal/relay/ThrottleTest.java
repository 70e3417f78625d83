package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.RetryPolicy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final Throttle throttle = new Throttle(32, RetryPolicy.DEFAULT, 0);

    private void overloaded(int times, boolean oneParty) {
        IntStream.range(0, times).forEach(i -> throttle.overloaded(oneParty, 0));
    }

    @Test
    void windowShrinksBeforeThereIsAnyPause() {
        overloaded(2, false);
        assertThat(throttle.window(0)).isEqualTo(32);
        overloaded(13, false);
        assertThat(throttle.window(0)).isOne();
        assertThat(throttle.untilNextStart(0)).isZero();

        overloaded(100, false);
        assertThat(throttle.untilNextStart(0)).isEqualTo(5 * SECOND);
    }

    @Test
    void answersToOnePartyPauseTheQueueOnlyBriefly() {
        overloaded(100, true);

        assertThat(throttle.window(0)).isOne();
        assertThat(throttle.untilNextStart(0)).isEqualTo(20 * MILLISECOND);
    }

    @Test
    void timeWithoutAnswersUndoesTheSlowdown() {
        overloaded(1000, false);

        assertThat(throttle.window(9 * SECOND)).isOne();
        assertThat(throttle.window(60 * SECOND)).isEqualTo(32);
    }

    @Test
    void aFewDeliveriesUndoTheSlowdown() {
        overloaded(1000, false);
        IntStream.range(0, 5).forEach(i -> throttle.delivered(0));

        assertThat(throttle.window(0)).isEqualTo(32);
        assertThat(throttle.untilNextStart(0)).isZero();
    }
}
