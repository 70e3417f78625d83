package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The loop that records outcomes and renews leases. */
final class Settler {
    private static final long TICK = Duration.ofMillis(25).toNanos();
    private static final long IDLE = Duration.ofMinutes(1).toNanos();
    /** Outcomes that nothing waits for gather this long, so that one statement carries more of them. */
    private static final long GATHER = Duration.ofMillis(10).toNanos();

    private final Context context;
    private final Claims claims;
    private final long lease;
    private final List<Lease.Report> unrecorded = new ArrayList<>();
    private @Nullable Future<?> ticking;
    private long lastBusy;

    Settler(Context context, Claims claims) {
        this.context = context;
        this.claims = claims;
        lease = context.settings().lease().toNanos();
    }

    /** One round. If the database fails, the next round begins with the same reports. */
    void settle() {
        Set<QueueRunner> busy = context.holdings().busy();
        keepTicking(!busy.isEmpty());
        if (unrecorded.isEmpty()) {
            long now = System.nanoTime();
            busy.forEach(runner -> runner.report(now, unrecorded));
        }
        boolean mayGather = !unrecorded.isEmpty() && !record();
        renew(busy);
        if (mayGather) {
            LockSupport.parkNanos(GATHER);
        }
        context.settler().await(busy.isEmpty() && ticking == null ? IDLE : TICK);
    }

    /** Returns whether more can be claimed because of it. */
    private boolean record() {
        Set<UUID> lost =
                claims.settle(unrecorded.stream().map(Lease.Report::settlement).toList());
        boolean unblocks = context.holdings().isTight();
        boolean moved = false;
        for (Lease.Report report : unrecorded) {
            Claim claim = report.settlement().claim();
            report.runner().recorded(report, lost.contains(claim.id()));
            unblocks |= claim.lane() != Claim.Lane.NONE || claim.poisonCandidate();
            moved |= !report.settlement().moves().isEmpty();
        }
        unrecorded.clear();
        if (unblocks || moved) {
            context.poller().raise();
        }
        return unblocks;
    }

    private void renew(Set<QueueRunner> busy) {
        long now = System.nanoTime();
        if (busy.stream()
                .allMatch(runner -> runner.expiringBefore(now + lease / 3 * 2).isEmpty())) {
            return;
        }
        // Those that would be due a little later come along.
        var due = new IdentityHashMap<Lease, QueueRunner>();
        busy.forEach(runner -> runner.expiringBefore(now + lease / 6 * 5).forEach(held -> due.put(held, runner)));
        Set<UUID> lost = claims.renew(due.keySet().stream().map(Lease::claim).toList());
        due.forEach((held, runner) ->
                runner.renewed(held, now + lease, lost.contains(held.claim().id())));
    }

    // Deadlines run on the timer's thread, so that they hold while this one waits for the database.
    private void keepTicking(boolean busy) {
        if (busy) {
            lastBusy = System.nanoTime();
            if (ticking == null) {
                ticking = context.timer().scheduleWithFixedDelay(this::tick, TICK, TICK, TimeUnit.NANOSECONDS);
            }
        } else if (ticking != null && System.nanoTime() - lastBusy > TICK) {
            ticking.cancel(false);
            ticking = null;
        }
    }

    private void tick() {
        context.holdings().busy().forEach(runner -> Events.quietly(runner::tick));
    }
}
