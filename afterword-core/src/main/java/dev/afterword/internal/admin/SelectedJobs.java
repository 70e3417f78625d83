package dev.afterword.internal.admin;

import dev.afterword.admin.FailedJobs;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage.Cause;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Downstream.FailedJob;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists, counts, replays and discards the failed jobs that a selection reaches behind destinations such as BullMQ. */
final class SelectedJobs {
    private static final int PAGE = 1000;
    private static final int MOST_LISTED = 50_000;
    // Node writes "Error: " before every plain error, so that word tells no two causes apart.
    private static final Pattern CAUSE = Pattern.compile("^(?:Error: )?[^:]{1,100}");

    private final Map<String, Downstream> downstreams;
    private final Selection selection;
    private final Set<String> wanted = new HashSet<>();
    private final Set<String> reached = new HashSet<>();

    private final Map<UUID, String> rowIds;

    /** The job of a row in the user's own table may have the row's id, so {@code rowIds} gives those of the selection. */
    SelectedJobs(Map<String, Downstream> downstreams, Selection selection, Map<UUID, String> rowIds) {
        this.rowIds = rowIds;
        wanted.addAll(rowIds.values());
        this.downstreams = downstreams;
        this.selection = selection;
        wanted.addAll(selection.jobIds());
        selection.ids().forEach(id -> wanted.add(id.toString()));
    }

    /** A job, and the queue that holds it. */
    record Job(Downstream downstream, String id) {}

    boolean none() {
        return downstreams.isEmpty();
    }

    /** Whether a job that the selection names by its id was counted or changed. */
    boolean reached(UUID id) {
        return reached.contains(id.toString()) || reached.contains(rowIds.get(id));
    }

    long count() {
        if (bySpanAlone()) {
            return replayAll(true);
        }
        List<Job> jobs = oldestFirst();
        jobs.forEach(this::markReached);
        return jobs.size();
    }

    /** Replays one job a step if a rate limit applies, and else all at once where the destination can select them. */
    StoreAdmin.Steps replay(boolean rateLimited) {
        if (!rateLimited && bySpanAlone()) {
            var pending = new AtomicBoolean(true);
            return most -> pending.getAndSet(false) ? step(replayAll(false)) : Optional.empty();
        }
        return each(Downstream::replay);
    }

    StoreAdmin.Steps discard() {
        return each(Downstream::discard);
    }

    /** A queue that cannot be read is named in the result, and hides no other. */
    FailedJobs page(int offset, int limit, int mostCauses) {
        var jobs = new ArrayList<FailedJobs.Job>();
        var causes = new HashMap<List<String>, Cause>();
        var unreachable = new TreeMap<String, String>();
        long matching = 0;
        long unread = 0;
        for (var entry : downstreams.entrySet()) {
            String queue = entry.getKey();
            var found = new ArrayList<FailedJob>();
            try {
                unread += Math.max(0, entry.getValue().backlog().failed() - MOST_LISTED);
                scan(entry.getValue(), MOST_LISTED, found::add);
            } catch (RuntimeException e) {
                unreachable.put(queue, Destinations.describe(e));
            }
            for (FailedJob job : found) {
                if (matching++ >= offset && jobs.size() < limit) {
                    jobs.add(new FailedJobs.Job(queue, job));
                }
                var one = new Cause(queue, causeOf(job), 1, job.failedAt(), job.failedAt(), job.error());
                causes.merge(List.of(queue, one.cause()), one, SelectedJobs::withOlder);
            }
        }
        List<Cause> largest = causes.values().stream()
                .sorted(Comparator.comparingLong(Cause::count).reversed().thenComparing(Cause::cause))
                .limit(mostCauses)
                .toList();
        return new FailedJobs(List.copyOf(jobs), matching, largest, unread, Collections.unmodifiableMap(unreachable));
    }

    /** All of them are listed before any is changed, since a change shifts the offsets. */
    List<Job> oldestFirst() {
        var jobs = new ArrayList<Job>();
        for (Downstream downstream : downstreams.values()) {
            scan(downstream, Integer.MAX_VALUE, job -> jobs.add(new Job(downstream, job.id())));
        }
        Collections.reverse(jobs);
        return jobs;
    }

    private void scan(Downstream downstream, int most, Consumer<FailedJob> onMatch) {
        var missing = new HashSet<>(wanted);
        for (int offset = 0; offset < most && (wanted.isEmpty() || !missing.isEmpty()); offset += PAGE) {
            List<FailedJob> page = downstream.failed(offset, PAGE);
            page.stream()
                    .filter(job -> (wanted.isEmpty() || missing.remove(job.id())) && matches(job))
                    .forEach(onMatch);
            if (page.size() < PAGE) {
                return;
            }
        }
    }

    private StoreAdmin.Steps each(BiPredicate<Downstream, String> change) {
        // The list is read at the first step, so that a destination that is down fails nothing that comes before.
        Iterator<Job> jobs =
                Stream.of(this).flatMap(self -> oldestFirst().stream()).iterator();
        return most -> {
            if (!jobs.hasNext()) {
                return Optional.empty();
            }
            long changed = 0;
            for (int left = Math.min(most, PAGE); left > 0 && jobs.hasNext(); left--) {
                Job job = jobs.next();
                if (change.test(job.downstream, job.id)) {
                    markReached(job);
                    changed++;
                }
            }
            return step(changed);
        };
    }

    private void markReached(Job job) {
        if (!wanted.isEmpty()) {
            reached.add(job.id);
        }
    }

    private boolean bySpanAlone() {
        return wanted.isEmpty() && selection.cause() == null;
    }

    private long replayAll(boolean dryRun) {
        return downstreams.values().stream()
                .mapToLong(downstream -> downstream.replayAll(selection.since(), selection.until(), dryRun))
                .sum();
    }

    private boolean matches(FailedJob job) {
        Instant time = job.failedAt();
        return (selection.since() == null || !time.isBefore(selection.since()))
                && (selection.until() == null || time.isBefore(selection.until()))
                && (selection.cause() == null || selection.cause().equals(causeOf(job)));
    }

    private static String causeOf(FailedJob job) {
        var cause = CAUSE.matcher(job.error());
        return cause.find() ? cause.group() : "unknown";
    }

    private static Cause withOlder(Cause newer, Cause older) {
        return new Cause(newer.queue(), newer.cause(), newer.count() + 1, older.first(), newer.last(), newer.example());
    }

    private static Optional<StoreAdmin.Step> step(long count) {
        return Optional.of(new StoreAdmin.Step(count, List.of()));
    }
}
