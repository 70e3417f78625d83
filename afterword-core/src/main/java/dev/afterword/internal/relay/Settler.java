package dev.afterword.internal.relay;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Records the outcomes of all of a relay's queues in the store, and renews the leases that they still hold. */
final class Settler {
    private final Context context;
    private final Claims claims;
    /** Reports that the store has not confirmed. After a failure they are sent again, which a store allows. */
    private final ArrayDeque<Pending> pending = new ArrayDeque<>();

    private int mostPerCall = Integer.MAX_VALUE;

    Settler(Context context, Claims claims) {
        this.context = context;
        this.claims = claims;
    }

    private record Pending(QueueRunner runner, Lease.Report report) {}

    /** Does one round. Returns true if it recorded only outcomes that nothing was waiting for. */
    boolean settle() {
        if (pending.isEmpty()) {
            mostPerCall = Integer.MAX_VALUE;
            for (QueueRunner runner : context.holding()) {
                runner.ask(QueueState::takeReports).forEach(report -> pending.add(new Pending(runner, report)));
            }
        }
        boolean unhurried = !pending.isEmpty();
        while (!pending.isEmpty()) {
            unhurried &= !recordSome();
        }
        renew();
        return unhurried;
    }

    /** Returns whether some claim was waiting for that. */
    private boolean recordSome() {
        List<Pending> some = pending.stream().limit(mostPerCall).toList();
        // If the call fails, perhaps at a timeout, the next is half as large.
        mostPerCall = Math.max(1, some.size() / 2);
        Set<UUID> lost = claims.settle(
                some.stream().map(each -> each.report.settlement()).toList());
        mostPerCall = 2 * some.size();
        boolean awaited = context.memory().isTight();
        boolean moved = false;
        for (Pending each : some) {
            pending.removeFirst();
            Claim claim = each.report.settlement().claim();
            each.runner.tell((state, now) -> state.recorded(each.report, lost.contains(claim.id()), now));
            awaited |= claim.lane() != Claim.Lane.NONE || claim.poisonCandidate();
            moved |= !each.report.settlement().moves().isEmpty();
        }
        if (awaited || moved) {
            context.wakeClaimer().run();
        }
        return awaited;
    }

    private void renew() {
        if (context.holding().stream().noneMatch(runner -> runner.ask(QueueState::needsRenewal))) {
            return;
        }
        long askedAt = context.now();
        var due = new LinkedHashMap<Lease, QueueRunner>();
        for (QueueRunner runner : context.holding()) {
            runner.ask(QueueState::renewable).forEach(lease -> due.put(lease, runner));
        }
        Set<UUID> lost = claims.renew(due.keySet().stream().map(Lease::claim).toList());
        due.forEach((lease, runner) -> runner.tell(
                (state, now) -> state.renewed(lease, lost.contains(lease.claim().id()), askedAt)));
    }
}
