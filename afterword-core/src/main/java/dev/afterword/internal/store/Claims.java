package dev.afterword.internal.store;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** One relay's access to a store. One thread claims; another settles and renews. */
public interface Claims {
    /** Leases due messages, highest priority first. The transactions that staged them are durable by then. */
    ClaimResult claim(ClaimRequest request);

    /** Records outcomes, except under claims that were lost, whose ids it returns. Repeating a call does no harm. */
    Set<UUID> settle(List<Settlement> settlements);

    /** Extends leases, and returns the claims found to be lost. */
    Set<UUID> renew(List<Claim> claims);

    /**
     * The queues that have a message due now or within about a second, expired leases included. A relay forgets idle
     * queues and finds them again by this call, so its cost should not grow with their number. Paused queues may be
     * left out, and a name too many does no harm.
     */
    List<String> queues();

    /** Makes the next claim take no shortcut, so that it finds nothing only if nothing is due. */
    void lookEverywhereNext();

    /**
     * A way to ask whether a message has arrived since the last claim, if the store has one that costs much less than
     * a claim. It may miss some, so the relay still claims now and then.
     */
    default Optional<BooleanSupplier> newsProbe() {
        return Optional.empty();
    }

    /** How to be woken by a commit, if this store can do that. */
    default WakeUps wakeUps(Runnable onWake) {
        return WakeUps.NONE;
    }
}
