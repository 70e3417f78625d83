package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(32_000);

    @Test
    void anyNumberOfHungQueuesLeaveRoomForSmallMessages() {
        for (int queue = 0; queue < 1000; queue++) {
            MemoryBudget.Share hung = budget.new Share();
            while (hung.claimable(0) > 0) {
                if (!hung.admit(1000, 1000, 0)) {
                    hung.release(1000);
                }
            }
        }

        MemoryBudget.Share healthy = budget.new Share();
        assertThat(healthy.claimable(0)).isGreaterThanOrEqualTo(500);
        assertThat(healthy.admit(500, 100, 0)).isTrue();
    }

    @Test
    void queueThatNeverEmptiesDoesNotKeepTheOverdraft() {
        MemoryBudget.Share busy = budget.new Share();
        busy.admit(50_000, 50_000, 0);
        busy.admit(100, 100, 0);
        busy.release(50_000);

        assertThat(budget.new Share().admit(50_000, 50_000, 0)).isTrue();
    }

    @Test
    void oneOversizedMessageAtATimeMayOverdraw() {
        MemoryBudget.Share first = budget.new Share();
        MemoryBudget.Share second = budget.new Share();
        assertThat(first.admit(50_000, 50_000, 0)).isTrue();
        assertThat(second.admit(50_000, 50_000, 0)).isFalse();
        second.release(50_000);

        assertThat(second.claimable(SECOND))
                .as("while it would be refused again")
                .isZero();
        assertThat(second.claimable(11 * SECOND))
                .as("once another relay may have taken it")
                .isPositive();
        first.release(50_000);
        assertThat(second.claimable(SECOND)).isPositive();
        assertThat(second.admit(50_000, 50_000, SECOND)).isTrue();
    }
}
