package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.internal.store.ClaimResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PollScheduleTest {
    private PollSchedule schedule = new PollSchedule(Duration.ofSeconds(1), false, 0);
    private long now;

    private PollSchedule.Next pass(int arrivals, boolean armed, long took) {
        var result = new ClaimResult(List.of(), Set.of(), Map.of(), arrivals, false);
        now += took;
        return schedule.after(new Claimer.Pass(result, false, false, false, FlowControl.NEVER), armed, now - took, now);
    }

    /** Follows the schedule through a second of even traffic, and returns its last decision. */
    private PollSchedule.Next follow(int perSecond, long passTakes) {
        long end = now + SECOND;
        long seen = now * perSecond / SECOND;
        PollSchedule.Next next = null;
        while (now < end) {
            long arrived = now * perSecond / SECOND;
            next = pass((int) (arrived - seen), false, passTakes);
            seen = arrived;
            now += next.pause() + next.sleep();
        }
        return next;
    }

    @Test
    void idleRelayAsksToBeWokenAndThenSleeps() {
        assertThat(pass(0, false, MILLISECOND).arm()).isTrue();
        assertThat(pass(0, true, MILLISECOND)).isEqualTo(new PollSchedule.Next(0, false, SECOND));
        assertThat(pass(1, false, MILLISECOND).arm()).as("after one message").isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 2000})
    void steadyTrafficIsPolledEachMillisecondWithNoPause(int perSecond) {
        assertThat(follow(perSecond, MILLISECOND)).isEqualTo(new PollSchedule.Next(0, false, MILLISECOND));
    }

    @Test
    void storeWithAProbeIsProbedMoreOftenAsTrafficGrows() {
        schedule = new PollSchedule(Duration.ofSeconds(1), true, 0);

        assertThat(follow(20, MILLISECOND).probeEvery()).isZero();
        assertThat(follow(200, MILLISECOND).probeEvery()).isBetween(MILLISECOND / 3, MILLISECOND);
        assertThat(follow(1000, MILLISECOND).probeEvery()).isEqualTo(MILLISECOND / 4);
    }

    @Test
    void busyDatabaseGetsPausesUntilTheLoadEases() {
        assertThat(follow(5000, MILLISECOND / 2).pause()).isEqualTo(10 * MILLISECOND);
        assertThat(follow(2000, 8 * MILLISECOND).pause()).isEqualTo(50 * MILLISECOND);
        assertThat(follow(2000, MILLISECOND).pause()).isZero();
    }
}
