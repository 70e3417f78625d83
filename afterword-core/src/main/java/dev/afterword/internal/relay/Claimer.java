package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Claims messages for all of a relay's queues in one round trip, and finds the queues that have new work. */
final class Claimer {
    private static final int MOST_MESSAGES = 32_768;
    private static final long MOST_BYTES = 8 << 20;
    private static final int MOST_HALVINGS = 10;
    /** After arrivals it looks for new queues, but not more often than this, nor for over a twentieth of its time. */
    private static final long SOONEST_DISCOVERY = Duration.ofMillis(50).toNanos();

    private static final int GAP_PER_DISCOVERY = 20;

    // If thousands of queues began at once, they would open more connections than the relay can serve in time or keep
    // in memory. So only this many may have just begun, and a pass asks only for so many. Queues that have been
    // waiting for their destination for a while do not count, so those that hang hold up no other.
    private static final int MOST_QUEUES_STARTING = 256;
    private static final int MOST_QUEUES_ASKED = 2 * MOST_QUEUES_STARTING;
    private static final int MESSAGES_PER_START = 4;
    private static final long NEXT_TURN = Duration.ofMillis(5).toNanos();

    private final Context context;
    private final Claims claims;
    private final Routes routes;
    private final Coordinator coordinator;
    private long discoveryAt;
    private long soonestDiscoveryAt;
    private int turn;
    private int halvings;
    private boolean askAll;

    Claimer(Context context, Claims claims, Routes routes, Coordinator coordinator) {
        this.context = context;
        this.claims = claims;
        this.routes = routes;
        this.coordinator = coordinator;
        discoveryAt = context.now();
        soonestDiscoveryAt = discoveryAt;
    }

    /**
     * What one pass over the store came to.
     *
     * @param full whether a queue got all that it asked for
     * @param discovered whether it found new queues to claim from
     * @param dueNow whether a queue has room for a message that may be due
     * @param untilNext nanoseconds until there is another reason for a pass
     */
    record Pass(ClaimResult result, boolean full, boolean discovered, boolean dueNow, long untilNext) {
        boolean isEmpty() {
            return result.arrivals() == 0 && result.claims().isEmpty();
        }
    }

    /** Makes the next pass take no shortcut, so that it finds nothing only if nothing is due. */
    void lookEverywhereNext() {
        claims.lookEverywhereNext();
        askAll = true;
        discoveryAt = context.now();
    }

    Pass pass() {
        // The queue that comes first has first call on the limits of a pass, so they take turns.
        List<QueueRunner> all = routes.runners();
        Collections.rotate(all, -turn);
        List<QueueRunner> runners = askAll ? all : all.subList(0, Math.min(all.size(), MOST_QUEUES_ASKED));
        askAll = false;
        int most = all.size() > MOST_QUEUES_STARTING ? roomToStart() : MOST_MESSAGES;
        long askedAt = context.now();
        List<ClaimRequest.Want> wants =
                runners.stream().map(runner -> runner.ask(QueueState::want)).toList();
        ClaimResult result = claim(wants, most);

        Map<String, List<Claim>> byQueue = result.claims().stream().collect(Collectors.groupingBy(Claim::queue));
        boolean full = false;
        int lastServed = -1;
        for (int i = 0; i < runners.size(); i++) {
            List<Claim> own = byQueue.getOrDefault(runners.get(i).queue(), List.of());
            runners.get(i).tell((state, now) -> state.claimed(own, result, askedAt, now));
            if (!own.isEmpty()) {
                lastServed = i;
                full |= own.stream().mapToInt(claim -> claim.items().size()).sum()
                        >= wants.get(i).messages();
            }
        }
        int claimed =
                result.claims().stream().mapToInt(claim -> claim.items().size()).sum();
        int passed = runners.size() < all.size() && claimed < most ? runners.size() : lastServed + 1;
        turn = all.isEmpty() ? 0 : (turn + passed) % all.size();
        coordinator.share(runners);
        // After the claim, since a store may know a queue only once a claim has sealed its first messages.
        boolean discovered = discover(result.arrivals() > 0);

        boolean dueNow = false;
        long untilNext = routes.needsDiscovery() ? discoveryAt - context.now() : FlowControl.NEVER;
        untilNext = runners.size() < all.size() ? Math.min(untilNext, NEXT_TURN) : untilNext;
        for (QueueRunner runner : runners) {
            long until = runner.ask(QueueState::untilClaim);
            dueNow |= until <= 0;
            untilNext = until > 0 ? Math.min(untilNext, until) : untilNext;
        }
        return new Pass(result, full, discovered, dueNow, untilNext);
    }

    /** How many messages a pass may take while the relay serves very many queues. It is at least one. */
    private int roomToStart() {
        long starting = context.holding().stream()
                .filter(runner -> runner.ask(QueueState::isStarting))
                .count();
        return (int) Math.max(1, MESSAGES_PER_START * (MOST_QUEUES_STARTING - starting));
    }

    // A claim may have failed for its size, at a timeout or for lack of memory, so the next one is half as large.
    private ClaimResult claim(List<ClaimRequest.Want> wants, int most) {
        int halved = halvings;
        halvings = Math.min(halved + 1, MOST_HALVINGS);
        ClaimResult result = claims.claim(new ClaimRequest(
                wants,
                Math.min(most, MOST_MESSAGES >> halved),
                Math.min(MOST_BYTES >> halved, context.memory().claimable()),
                context.holding().stream()
                        .noneMatch(runner -> runner.ask((state, now) -> state.holdsPoisonCandidates())),
                context.settings().pollInterval()));
        halvings = Math.max(0, halved - 1);
        return result;
    }

    private boolean discover(boolean arrivals) {
        long began = context.now();
        if (arrivals && soonestDiscoveryAt - discoveryAt < 0) {
            discoveryAt = soonestDiscoveryAt;
        }
        if (!routes.takeChanged() && began - discoveryAt < 0) {
            return false;
        }
        routes.forgetIdleQueues();
        boolean found = routes.needsDiscovery() && routes.serve(claims.queues());
        long ended = context.now();
        discoveryAt = ended + context.settings().pollInterval().toNanos();
        soonestDiscoveryAt = ended + Math.max(SOONEST_DISCOVERY, GAP_PER_DISCOVERY * (ended - began));
        return found;
    }
}
