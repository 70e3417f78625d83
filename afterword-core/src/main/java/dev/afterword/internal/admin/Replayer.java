package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Selection.Kind;
import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Downstream;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Durations;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Replays, discards or cancels the selected messages in short transactions, at a limited rate, and writes each action to the
 * audit log. It counts them first, so that it can refuse an unsafe replay before anything has changed.
 */
record Replayer(AdminContext context, AuditLog auditLog, Destinations destinations) {
    private static final int REASONS_LOOKED_UP = 100;

    Admin.Result replay(Selection asked, Replay how, Duration inboxMemory) {
        checkReplayable(asked.kind(), how);
        Instant now = context.now();
        Selection selection = endingBy(asked, now);
        StoreAdmin.Tally tally = count(selection, now.minus(inboxMemory));
        long old = how.asNew() ? 0 : tally.old();
        if (old > 0 && !how.beyondInboxMemory() && !how.dryRun()) {
            throw new AfterwordException("Nothing was replayed: " + old + " of the " + tally.messages()
                    + " selected are older than the inbox's memory of " + Durations.format(inboxMemory)
                    + ", so a receiver may act on them a second time. To accept that, pass --beyond-inbox-memory,"
                    + " or Replay.beyondInboxMemory(true) in Java.");
        }
        Set<UUID> unmatched = unmatched(selection);
        SelectedJobs jobs = how.asNew() ? noJobs(asked) : jobsToReplay(asked, unmatched);
        if (how.dryRun() || (tally.messages() == 0 && jobs.none())) {
            long jobCount = jobs.count();
            destinations.requireNoFailure();
            return new Admin.Result(tally.messages(), jobCount, old, List.of(), reasons(unmatched, asked, jobs), false);
        }
        String action = how.asNew() ? "replay as new" : "replay";
        return auditLog.run(action, asked.toString(), how.rate(), how.progress(), runner -> {
            long messages = tally.messages() == 0
                    ? 0
                    : runner.run(context.messages().replay(selection, how.asNew()), tally.messages());
            long jobCount = afterMessages(
                    messages,
                    () -> how.asNew()
                            ? dropJobsOfOriginals(selection, runner)
                            : runner.run(jobs.replay(how.rate() != null), Long.MAX_VALUE));
            return new Admin.Result(
                    messages, jobCount, old, runner.copies(), reasons(unmatched, asked, jobs), runner.stopped());
        });
    }

    private static void checkReplayable(Kind kind, Replay how) {
        if (kind == Kind.WAITING || (kind == Kind.FAILED_JOBS && how.asNew())) {
            throw new IllegalArgumentException(
                    "A " + kind.noun() + " cannot be replayed" + (how.asNew() ? " as new" : ""));
        }
    }

    Admin.Result discard(Selection asked, boolean dryRun, LongConsumer progress) {
        if (asked.kind() != Kind.DEAD && asked.kind() != Kind.FAILED_JOBS) {
            throw new IllegalArgumentException("Only dead letters and failed jobs can be discarded;"
                    + " prune deletes sent messages, and cancel withdraws waiting ones");
        }
        return giveUp("discard", asked, dryRun, progress);
    }

    Admin.Result cancel(Selection asked, boolean dryRun, LongConsumer progress) {
        if (asked.kind() != Kind.WAITING) {
            throw new IllegalArgumentException("Only waiting messages can be cancelled; discard gives dead letters up");
        }
        return giveUp("cancel", asked, dryRun, progress);
    }

    private Admin.Result giveUp(String action, Selection asked, boolean dryRun, LongConsumer progress) {
        Selection selection = endingBy(asked, context.now());
        boolean ofJobs = asked.kind() == Kind.FAILED_JOBS;
        SelectedJobs jobs = ofJobs ? jobs(asked) : noJobs(asked);
        long messages = count(selection, Instant.EPOCH).messages();
        long jobCount = jobs.count();
        destinations.requireNoFailure();
        Set<UUID> unmatched = unmatched(selection);
        if (dryRun || messages + jobCount == 0) {
            return new Admin.Result(messages, jobCount, 0, List.of(), reasons(unmatched, asked, jobs), false);
        }
        return auditLog.run(action, asked.toString(), null, progress, runner -> {
            StoreAdmin.Steps steps = ofJobs
                    ? jobs.discard()
                    : asked.kind() == Kind.DEAD
                            ? context.messages().discard(selection)
                            : context.messages().cancel(selection);
            long done = runner.run(steps, messages + jobCount);
            if (asked.kind() == Kind.WAITING && done < messages) {
                // A relay took some between the count and the change, and the operator must learn which.
                asked.ids().stream().filter(id -> !isCancelled(id)).forEach(unmatched::add);
            }
            return new Admin.Result(
                    ofJobs ? 0 : done,
                    ofJobs ? done : 0,
                    0,
                    List.of(),
                    reasons(unmatched, asked, jobs),
                    runner.stopped());
        });
    }

    private boolean isCancelled(UUID id) {
        return context.messages().find(id).stream()
                .anyMatch(found -> found.message().status() == StoredMessage.State.CANCELLED);
    }

    // What dies or is sent while the work runs is not part of it, or a replay could chase its own messages for ever.
    private static Selection endingBy(Selection selection, Instant now) {
        Instant until = selection.until() == null || selection.until().isAfter(now) ? now : selection.until();
        return selection.between(
                selection.since() != null && selection.since().isAfter(until) ? until : selection.since(), until);
    }

    private StoreAdmin.Tally count(Selection selection, Instant stagedBefore) {
        return selection.kind() == Kind.FAILED_JOBS
                ? new StoreAdmin.Tally(0, 0)
                : context.messages().count(selection, stagedBefore);
    }

    // A replay of dead letters takes in failed jobs too, unless it selects by something that only a message has.
    private SelectedJobs jobsToReplay(Selection asked, Set<UUID> unmatched) {
        if (asked.kind() == Kind.FAILED_JOBS) {
            return jobs(asked);
        }
        if (asked.sent() || asked.cause() != null || asked.tenant() != null) {
            return noJobs(asked);
        }
        if (asked.ids().isEmpty()) {
            return jobs(asked);
        }
        return unmatched.isEmpty() ? noJobs(asked) : jobs(asked.withIds(unmatched));
    }

    private SelectedJobs jobs(Selection selection) {
        return jobs(destinations.behind(selection.queue(), context.messages()), selection);
    }

    private SelectedJobs jobs(Map<String, Downstream> downstreams, Selection selection) {
        return new SelectedJobs(downstreams, selection, context.messages().rowIds(selection.ids()));
    }

    private static SelectedJobs noJobs(Selection selection) {
        return new SelectedJobs(Map.of(), selection, Map.of());
    }

    /**
     * A copy takes over from its original, so the original's failed job must not stay to be replayed as well. After
     * a stop it is not known which were copied, and the jobs stay. No job is run again, so this returns 0.
     */
    private long dropJobsOfOriginals(Selection copied, StepRunner runner) {
        if (!copied.sent() || runner.stopped()) {
            return 0;
        }
        var downstreams = destinations.behind(copied.queue(), context.messages());
        Selection failed = copied.ids().isEmpty()
                ? Selection.failedJobs()
                : Selection.failedJobs().withIds(copied.ids());
        var jobs = new HashMap<UUID, List<SelectedJobs.Job>>();
        for (SelectedJobs.Job job : jobs(downstreams, failed).oldestFirst()) {
            try {
                jobs.computeIfAbsent(context.messageId(job.id()), id -> new ArrayList<>())
                        .add(job);
            } catch (IllegalArgumentException notOurs) {
                // Another program added this job, under an id that no message has.
            }
        }
        List<UUID> ids = List.copyOf(jobs.keySet());
        for (int from = 0; from < ids.size(); from += Limits.BATCH_MESSAGES) {
            List<UUID> some = ids.subList(from, Math.min(ids.size(), from + Limits.BATCH_MESSAGES));
            for (UUID original : context.messages().matching(copied.withIds(some))) {
                jobs.getOrDefault(original, List.of())
                        .forEach(job -> job.downstream().discard(job.id()));
            }
        }
        return 0;
    }

    // By now the messages have been changed, and an error about the jobs must not hide that.
    private long afterMessages(long messages, LongSupplier workOnJobs) {
        try {
            long jobs = workOnJobs.getAsLong();
            destinations.requireNoFailure();
            return jobs;
        } catch (RuntimeException e) {
            throw new AfterwordException(
                    "Messages replayed: " + messages + ". The failed jobs behind a destination were not all reached: "
                            + Destinations.describe(e),
                    e);
        }
    }

    private Set<UUID> unmatched(Selection selection) {
        var ids = new LinkedHashSet<>(selection.ids());
        if (!ids.isEmpty() && selection.kind() != Kind.FAILED_JOBS) {
            ids.removeAll(context.messages().matching(selection));
        }
        return ids;
    }

    private Map<UUID, String> reasons(Set<UUID> ids, Selection selection, SelectedJobs jobs) {
        var reasons = new LinkedHashMap<UUID, String>();
        for (UUID id : ids) {
            if (!jobs.reached(id)) {
                boolean lookUp = reasons.size() < REASONS_LOOKED_UP && selection.kind() != Kind.FAILED_JOBS;
                reasons.put(
                        id,
                        lookUp
                                ? reason(id, selection)
                                : "it is not a " + selection.kind().noun() + " of this selection");
            }
        }
        return Collections.unmodifiableMap(reasons);
    }

    private String reason(UUID id, Selection selection) {
        var wanted = switch (selection.kind()) {
            case SENT -> StoredMessage.State.COMPLETED;
            case WAITING -> StoredMessage.State.PENDING;
            case DEAD, FAILED_JOBS -> StoredMessage.State.FAILED;
        };
        List<StoredMessage.State> states = context.messages().find(id).stream()
                .map(found -> found.message().status())
                .distinct()
                .toList();
        if (states.isEmpty()) {
            return "there is no such message";
        }
        return states.contains(wanted)
                ? "it is outside the selection"
                : states.stream()
                        .map(Object::toString)
                        .collect(Collectors.joining(
                                " and ", "it is ", ", not a " + selection.kind().noun()));
    }
}
