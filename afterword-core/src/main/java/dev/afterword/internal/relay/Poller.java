package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.WakeUps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** The loop that claims: for all queues at once, as often as their appetite and the store's news call for. */
final class Poller {
    private static final long MILLISECOND = 1_000_000;
    private static final int MOST_MESSAGES = 32_768;
    private static final long MOST_BYTES = 8 << 20;
    // Under load, passes are spaced out so that each carries more and the database's time goes to the writers.
    private static final long USUAL_PAUSE = 10 * MILLISECOND;
    // Passes that take long show a busy database, and then the pause grows with them.
    private static final int PAUSE_PER_PASS = 10;
    private static final long LONGEST_PAUSE = 50 * MILLISECOND;

    private static final long GOOD_SLEEP = MILLISECOND;
    private static final long AWAKE = Long.MIN_VALUE;
    private static final int POLLS_WITHOUT_WAKE_UPS = 10;
    private static final long DISCOVERY_AFTER_ARRIVALS = 100 * MILLISECOND;

    private final Context context;
    private final Claims claims;
    private final Routes routes;
    private final Coordination coordination;
    private final long pollInterval;
    private long lastDiscovery;
    private boolean arrivedSinceDiscovery;
    private long asleepSince = AWAKE;
    private int turn;
    private int emptyPasses;

    Poller(Context context, Claims claims, Routes routes, Coordination coordination) {
        this.context = context;
        this.claims = claims;
        this.routes = routes;
        this.coordination = coordination;
        pollInterval = context.settings().pollInterval().toNanos();
        lastDiscovery = System.nanoTime() - pollInterval;
    }

    /** What a pass came to; {@code full} if it was cut short by what the relay could take. */
    record Pass(ClaimResult result, boolean full) {}

    /** Starts to serve the new queues that match a pattern, and returns whether there were any. */
    boolean discover() {
        lastDiscovery = System.nanoTime();
        arrivedSinceDiscovery = false;
        return routes.hasPatterns() && routes.serve(claims.queues());
    }

    Pass pass() {
        long askedAt = System.nanoTime();
        if (askedAt - lastDiscovery >= (arrivedSinceDiscovery ? DISCOVERY_AFTER_ARRIVALS : pollInterval)) {
            discover();
        }
        // The queue that comes first has first call on a pass's limits, so they take turns.
        var runners = new ArrayList<>(routes.runners());
        Collections.rotate(runners, -turn);
        runners.forEach(coordination::recordPause);
        List<ClaimRequest.Want> wants =
                runners.stream().map(runner -> runner.want(askedAt)).toList();
        Holdings holdings = context.holdings();
        long bytes = Math.min(MOST_BYTES, holdings.freeBytes());
        ClaimResult result = claims.claim(new ClaimRequest(
                wants,
                MOST_MESSAGES,
                bytes,
                !holdings.hasSuspects(),
                context.settings().pollInterval()));

        Map<String, List<Claim>> byQueue = result.claims().stream().collect(Collectors.groupingBy(Claim::queue));
        arrivedSinceDiscovery |= result.arrivals() > 0;
        boolean full = false;
        int lastServed = -1;
        for (int i = 0; i < runners.size(); i++) {
            List<Claim> own = byQueue.getOrDefault(runners.get(i).queue(), List.of());
            runners.get(i).accept(own, result, askedAt);
            if (!own.isEmpty()) {
                lastServed = i;
                full |= own.stream().mapToInt(claim -> claim.items().size()).sum()
                        >= wants.get(i).messages();
            }
        }
        turn = runners.isEmpty() ? 0 : (turn + lastServed + 1) % runners.size();
        if (!result.claims().isEmpty()) {
            context.settler().raise();
        }
        runners.forEach(runner -> runner.book(coordination::book));
        return new Pass(result, full);
    }

    /** Makes a pass, and waits until the next is called for. */
    void poll(WakeUps wakeUps) {
        boolean wasArmed = wakeUps.armed();
        long began = System.nanoTime();
        // One message after a good sleep is no sign of traffic, so the relay can go straight back to sleep.
        boolean rested = asleepSince != AWAKE && began - asleepSince > GOOD_SLEEP;
        Pass pass = pass();
        ClaimResult result = pass.result();
        boolean empty = result.arrivals() == 0 && result.claims().isEmpty();
        emptyPasses = empty ? Math.min(emptyPasses + 1, 30) : 0;
        if (result.more()) {
            context.poller().await(empty ? Math.min(USUAL_PAUSE, (MILLISECOND / 8) << emptyPasses) : 0);
            return;
        }
        long pause = pass.full() ? 0 : pause(result.arrivals(), System.nanoTime() - began);
        LockSupport.parkNanos(pause);

        if (empty ? !wasArmed : rested && result.arrivals() == 1) {
            wakeUps.arm();
        }
        asleepSince = wasArmed && empty ? System.nanoTime() : AWAKE;
        awaitNextPass(pass, wasArmed && wakeUps.armed(), pause);
    }

    private void awaitNextPass(Pass pass, boolean commitsWake, long paused) {
        long backoff = Math.min(pollInterval / POLLS_WITHOUT_WAKE_UPS, MILLISECOND << emptyPasses);
        // A message that is due and was not claimed is in someone's hands, so that is no reason to spin.
        long soonest = emptyPasses > 0 ? backoff : pass.full() || pass.result().arrivals() == 0 ? 0 : MILLISECOND;
        context.poller().await(Math.min(commitsWake ? pollInterval : backoff - paused, untilHungry(soonest)));
    }

    /** As long as the pass took, for each arrival after the first: nothing for light traffic, and soon the most. */
    private static long pause(int arrivals, long passTook) {
        long most = Math.max(USUAL_PAUSE, Math.min(LONGEST_PAUSE, PAUSE_PER_PASS * passTook));
        return Math.min(most, Math.max(0, arrivals - 1) * passTook);
    }

    /** Nanoseconds until some queue wants a claim. */
    long untilHungry(long ifDueNow) {
        long now = System.nanoTime();
        long soonest = Gate.NEVER;
        for (QueueRunner runner : routes.runners()) {
            long until = runner.untilHungry(now);
            soonest = Math.min(soonest, until <= 0 ? ifDueNow : until);
        }
        return soonest;
    }
}
