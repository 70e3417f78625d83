package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class BreakerTest {
    /** The whole schedule is 20 s and 40 s. */
    private final Breaker breaker = new Breaker(new RetryPolicy(3, Duration.ofSeconds(20), Duration.ofSeconds(40)));

    @Test
    void probesGoOneAtATimeAtAGrowingAndCappedInterval() {
        long now = 0;
        breaker.unreachable("refused", false, now);
        var waits = new ArrayList<Long>();
        for (int i = 0; i < 8; i++) {
            waits.add(breaker.untilProbe(now) / MILLISECOND);
            now += breaker.untilProbe(now);
            assertThat(breaker.probeDue(now)).isTrue();
            breaker.probeStarted();
            assertThat(breaker.probeDue(now + SECOND)).isFalse();
            breaker.unreachable("refused", true, now);
        }

        assertThat(waits).containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 10_000L, 10_000L);
        breaker.reached();
        assertThat(breaker.isOpen()).isFalse();
    }

    @Test
    void messagesExpireOnlyAfterAFailureBeyondTheWholeSchedule() {
        breaker.unreachable("refused", false, 0);
        breaker.unreachable("refused", true, 60 * SECOND - 1);
        assertThat(breaker.isExpiring(60 * SECOND)).isFalse();

        breaker.unreachable("refused", true, 61 * SECOND);
        assertThat(breaker.isExpiring(61 * SECOND)).isTrue();
        breaker.noneLeftToExpire();
        assertThat(breaker.isExpiring(61 * SECOND)).isFalse();
    }

    @Test
    void outageThatTheDatabaseKnowsOfCountsFromItsOwnStart() {
        breaker.unreachable("refused", false, 0);
        assertThat(breaker.startUnrecorded()).isTrue();

        breaker.startRecorded(Duration.ofMinutes(5), MILLISECOND);

        assertThat(breaker.startUnrecorded()).isFalse();
        assertThat(breaker.isExpiring(MILLISECOND)).isTrue();
    }

    @Test
    void databaseIsToldOfTheFirstAnswerAndOfEachRecovery() {
        breaker.reached();
        assertThat(breaker.takeUnrecordedEnd()).isTrue();
        breaker.reached();
        assertThat(breaker.takeUnrecordedEnd()).isFalse();
        breaker.unreachable("refused", false, 0);
        breaker.reached();
        assertThat(breaker.takeUnrecordedEnd()).isTrue();
    }
}
