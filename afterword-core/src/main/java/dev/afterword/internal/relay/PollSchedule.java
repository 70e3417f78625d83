package dev.afterword.internal.relay;

import dev.afterword.internal.store.ClaimResult;
import java.time.Duration;

/**
 * Decides when a relay makes its next pass over the store, which trades latency against the database's time.
 *
 * <ul>
 *   <li>With little traffic the relay sleeps, and a commit wakes it.
 *   <li>With steady traffic it polls about each millisecond, which spares the writers their notifications and is
 *       quicker than waiting for one. Where the store has a cheap probe for news, it polls with that.
 *   <li>When the writers keep the database busy, it pauses between passes, so that each carries more messages.
 * </ul>
 */
final class PollSchedule {
    private static final long MILLISECOND = 1_000_000;
    // Arrivals in the 100 ms of a RecentCount.
    private static final int STEADY_ARRIVALS = 40;
    private static final int STEADY_ARRIVALS_WITH_PROBE = 10;
    private static final int HEAVY_ARRIVALS = 250;
    /** If this many messages arrive while one pass runs, passes have grown slow and the database is busy. */
    private static final int HEAVY_ARRIVALS_PER_PASS = 6;

    private static final long SHORTEST_PAUSE = 10 * MILLISECOND;
    private static final long LONGEST_PAUSE = 50 * MILLISECOND;
    private static final int PAUSE_PER_PASS = 10;
    private static final int PASSES_IN_MEAN = 8;
    private static final int POLLS_WITHOUT_WAKE_UPS = 10;

    /** So many probes cost about as much as the notification that they replace. */
    private static final int PROBES_PER_ARRIVAL = 10;

    private static final long LONGEST_PROBING = 10 * MILLISECOND;

    private final long pollInterval;
    private final boolean canProbe;
    private final RecentCount arrivals;
    private long meanPass;
    private int emptyPasses;
    private boolean asleep;

    PollSchedule(Duration pollInterval, boolean canProbe, long now) {
        this.canProbe = canProbe;
        this.pollInterval = pollInterval.toNanos();
        arrivals = new RecentCount(now);
    }

    /**
     * What to do before the next pass, in this order.
     *
     * @param pause nanoseconds to wait whatever happens
     * @param arm whether to ask to be woken by the next commit
     * @param sleep nanoseconds to wait unless woken
     * @param probeEvery if not 0, how often to probe for news meanwhile, which also ends the wait
     */
    record Next(long pause, boolean arm, long sleep, long probeEvery) {
        Next(long pause, boolean arm, long sleep) {
            this(pause, arm, sleep, 0);
        }
    }

    /** {@code armed} says whether a commit would have woken the relay throughout this pass. */
    Next after(Claimer.Pass pass, boolean armed, long began, long now) {
        ClaimResult result = pass.result();
        boolean wasAsleep = asleep;
        asleep = armed && pass.isEmpty();
        arrivals.add(result.arrivals(), now);
        meanPass += (Math.min(LONGEST_PAUSE, now - began) - meanPass) / PASSES_IN_MEAN;
        emptyPasses = pass.isEmpty() ? Math.min(emptyPasses + 1, 30) : 0;
        if (pass.discovered() || result.more()) {
            return new Next(0, false, beforeMoreWork(pass));
        }
        int recent = arrivals.get(now);
        if (isHeavy(recent) && result.arrivals() > 1 && !pass.full()) {
            return new Next(Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, PAUSE_PER_PASS * meanPass)), false, 0);
        }
        if (canProbe && recent >= STEADY_ARRIVALS_WITH_PROBE && !pass.dueNow()) {
            long probeEvery = Math.max(MILLISECOND / 4, RecentCount.WINDOW / recent / PROBES_PER_ARRIVAL);
            return new Next(0, false, Math.min(Math.min(LONGEST_PROBING, pollInterval), pass.untilNext()), probeEvery);
        }
        // One message after a sleep is no sign of traffic, so the relay goes straight back to sleep.
        boolean mayArm = pass.isEmpty() ? !armed : wasAsleep && result.arrivals() == 1;
        boolean steady = recent >= STEADY_ARRIVALS;
        return new Next(0, mayArm && !steady, sleep(pass, armed, steady));
    }

    // Work that is left but was not done is in another relay's hands, so asking again at once would only spin.
    private long beforeMoreWork(Claimer.Pass pass) {
        boolean stalled = pass.isEmpty() && !pass.discovered();
        return stalled ? Math.min(SHORTEST_PAUSE, (MILLISECOND / 8) << emptyPasses) : 0;
    }

    private boolean isHeavy(int recent) {
        return recent > HEAVY_ARRIVALS || recent * meanPass > HEAVY_ARRIVALS_PER_PASS * RecentCount.WINDOW;
    }

    private long sleep(Claimer.Pass pass, boolean armed, boolean steady) {
        long backoff =
                steady ? MILLISECOND : Math.min(pollInterval / POLLS_WITHOUT_WAKE_UPS, MILLISECOND << emptyPasses);
        if (pass.dueNow()) {
            // A message that is due and was not claimed is in someone's hands, so that is no reason to spin.
            boolean backlog = !pass.isEmpty() && (pass.full() || pass.result().arrivals() == 0);
            return Math.min(backlog ? 0 : backoff, pass.untilNext());
        }
        return Math.min(armed ? pollInterval : backoff, pass.untilNext());
    }
}
