package dev.afterword.internal.admin;

import dev.afterword.admin.Selection;
import dev.afterword.destination.Downstream;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The jobs behind destinations that a selection of dead letters reaches.
 *
 * @param unmatched the selection's ids that are no dead letters; each that turns out to be a failed job is removed
 */
record FailedJobs(Collection<Downstream> downstreams, Selection selection, Set<UUID> unmatched) {
    private static final int PAGE = 1000;

    /** A job by its place and id. */
    private record Job(Downstream downstream, String id) {}

    boolean none() {
        return downstreams.isEmpty();
    }

    long count() {
        if (selection.ids().isEmpty()) {
            return all(true);
        }
        return listed().stream()
                .filter(job -> unmatched.remove(UUID.fromString(job.id)))
                .count();
    }

    /** Replays one job a step if {@code paced}, and else all at once. */
    StoreAdmin.Steps replay(boolean paced) {
        if (!paced && selection.ids().isEmpty()) {
            var pending = new AtomicBoolean(true);
            return most -> pending.getAndSet(false) ? step(all(false)) : Optional.empty();
        }
        // Lazy, so that a destination that is down does not keep the store's own dead letters from their replay.
        Iterator<Job> jobs = Stream.of(this).flatMap(self -> listed().stream()).iterator();
        return most -> jobs.hasNext() ? step(replay(jobs.next()) ? 1 : 0) : Optional.empty();
    }

    private boolean replay(Job job) {
        boolean replayed = job.downstream.replay(job.id);
        if (replayed && !selection.ids().isEmpty()) {
            unmatched.remove(UUID.fromString(job.id));
        }
        return replayed;
    }

    private long all(boolean dryRun) {
        return downstreams.stream()
                .mapToLong(downstream -> downstream.replayAll(selection.since(), selection.until(), dryRun))
                .sum();
    }

    // Oldest first, and listed whole before any is replayed, since a replay shifts the offsets.
    private List<Job> listed() {
        Set<String> ids = unmatched.stream().map(UUID::toString).collect(Collectors.toSet());
        var jobs = new ArrayList<Job>();
        for (Downstream downstream : downstreams) {
            List<Downstream.FailedJob> page;
            int offset = 0;
            do {
                page = downstream.failed(offset, PAGE);
                offset += PAGE;
                page.stream()
                        .filter(job ->
                                inSpan(job.failedAt()) && (selection.ids().isEmpty() || ids.remove(job.id())))
                        .forEach(job -> jobs.add(new Job(downstream, job.id())));
            } while (!page.isEmpty() && (selection.ids().isEmpty() || !ids.isEmpty()));
        }
        Collections.reverse(jobs);
        return jobs;
    }

    private boolean inSpan(Instant time) {
        return (selection.since() == null || !time.isBefore(selection.since()))
                && (selection.until() == null || time.isBefore(selection.until()));
    }

    private static Optional<StoreAdmin.Step> step(long count) {
        return Optional.of(new StoreAdmin.Step(count, List.of()));
    }
}
