package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongConsumer;

/** Replay and discard: the guards, the count, the steps and the record around a store's steps. */
record Replayer(AdminContext context, AuditLog auditLog, Destinations destinations) {
    private static final int REASONS_LOOKED_UP = 100;

    Admin.Result replay(Selection asked, Replay how, Duration inboxMemory) {
        Instant now = context.now();
        Selection selection = closed(asked, now);
        StoreAdmin.Tally tally = context.messages().count(selection, now.minus(inboxMemory));
        long old = how.asNew() ? 0 : tally.old();
        if (old > 0 && !how.beyondInboxMemory() && !how.dryRun()) {
            throw new AfterwordException("Nothing was replayed: " + old + " of the " + tally.messages()
                    + " selected are older than the inbox's memory of " + Durations.format(inboxMemory)
                    + ", so a receiver may act on them a second time. To accept that, pass --beyond-inbox-memory,"
                    + " or Replay.beyondInboxMemory(true) in Java.");
        }
        Set<UUID> unmatched = unmatched(selection);
        boolean reachesJobs = !asked.sent()
                && !how.asNew()
                && asked.cause() == null
                && (asked.ids().isEmpty() || !unmatched.isEmpty());
        var jobs = new FailedJobs(
                reachesJobs
                        ? destinations.behind(asked.queue(), context.messages()).values()
                        : List.of(),
                asked,
                unmatched);
        if (how.dryRun() || (tally.messages() == 0 && jobs.none())) {
            long jobCount = jobs.count();
            return new Admin.Result(tally.messages(), jobCount, old, List.of(), reasons(unmatched, asked));
        }
        var steps = new StepRunner(
                how.rate(),
                auditLog.begin(how.asNew() ? "replay as new" : "replay", asked.toString())
                        .andThen(how.progress()));
        long messages = steps.run(context.messages().replay(selection, how.asNew()), tally.messages());
        long jobCount;
        try {
            jobCount = steps.run(jobs.replay(how.rate() != null), Long.MAX_VALUE);
        } catch (RuntimeException e) {
            throw new AfterwordException(
                    "Dead letters replayed: " + messages
                            + ". The failed jobs behind a destination were not all reached: "
                            + Destinations.describe(e),
                    e);
        }
        return new Admin.Result(messages, jobCount, old, steps.copies(), reasons(unmatched, asked));
    }

    Admin.Result discard(Selection asked, boolean dryRun, LongConsumer progress) {
        if (asked.sent()) {
            throw new IllegalArgumentException("Only dead letters can be discarded; prune deletes sent messages");
        }
        Selection selection = closed(asked, context.now());
        long messages = context.messages().count(selection, Instant.EPOCH).messages();
        Map<UUID, String> skipped = reasons(unmatched(selection), asked);
        if (!dryRun && messages > 0) {
            messages = new StepRunner(
                            null, auditLog.begin("discard", asked.toString()).andThen(progress))
                    .run(context.messages().discard(selection), messages);
        }
        return new Admin.Result(messages, 0, 0, List.of(), skipped);
    }

    // What dies or is sent while the work runs is not part of it, or a replay could chase its own messages for ever.
    private static Selection closed(Selection selection, Instant now) {
        Instant until = selection.until() == null || selection.until().isAfter(now) ? now : selection.until();
        return selection.between(
                selection.since() != null && selection.since().isAfter(until) ? until : selection.since(), until);
    }

    private Set<UUID> unmatched(Selection selection) {
        var ids = new LinkedHashSet<>(selection.ids());
        if (!ids.isEmpty()) {
            ids.removeAll(context.messages().matching(selection));
        }
        return ids;
    }

    private Map<UUID, String> reasons(Set<UUID> ids, Selection selection) {
        String kind = selection.sent() ? "a sent message" : "a dead letter";
        var wanted = selection.sent() ? StoredMessage.State.COMPLETED : StoredMessage.State.FAILED;
        var reasons = new LinkedHashMap<UUID, String>();
        for (UUID id : ids) {
            reasons.put(
                    id,
                    reasons.size() >= REASONS_LOOKED_UP
                            ? "it is not " + kind + " of this selection"
                            : context.messages()
                                    .find(id)
                                    .map(found -> found.message().status())
                                    .map(status -> status == wanted
                                            ? "it is outside the selection"
                                            : "it is " + status + ", not " + kind)
                                    .orElse("there is no such message"));
        }
        return Collections.unmodifiableMap(reasons);
    }
}
