package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where one queue's due rows are, so that a claim need not search the whole table. It is only a hint: a claim
 * checks each row, and the next full scan corrects it. Any thread may hand rows back; all else is for the thread that
 * claims.
 */
final class Backlog {
    private static final int MOST_RANGES = 256;
    private static final int MOST_POSTPONED = 1024;
    private static final long LONGEST_POSTPONEMENT = Duration.ofMinutes(1).toNanos();

    private static final Duration LONGEST_EXPECTED = Duration.ofMinutes(5);
    private static final long STEP = Duration.ofMillis(50).toNanos();

    private final long origin = System.nanoTime();
    private final ConcurrentNavigableMap<RetryGroup, DueRange> retries = new ConcurrentSkipListMap<>(
            Comparator.comparingLong(RetryGroup::step).thenComparingLong(RetryGroup::priority));
    private final TreeSet<DueRange> ranges = new TreeSet<>(Comparator.comparingInt(DueRange::poisonLevel)
            .thenComparingLong(DueRange::priority)
            .reversed());
    private final Queue<HandedBack> handedBack = new ConcurrentLinkedQueue<>();
    private final Map<String, DueRange> postponed = new HashMap<>();
    private long postponedAt;

    private record HandedBack(DueRange range, @Nullable String postponed) {}

    /** Retries of one priority that come due in the same step of time. */
    private record RetryGroup(long step, long priority) {}

    void add(DueRange range) {
        DueRange known = ranges.floor(range);
        boolean alike =
                known != null && known.poisonLevel() == range.poisonLevel() && known.priority() == range.priority();
        ranges.remove(range);
        ranges.add(alike ? range.union(requireNonNull(known)) : range);
    }

    void clear() {
        ranges.clear();
    }

    boolean isEmpty() {
        return ranges.isEmpty() && postponed.isEmpty() && handedBack.isEmpty();
    }

    /** A postponed row is passed over while others are due, so that one row cannot use up every probe of an outage. */
    void handBack(DueRange row, @Nullable String postponedId) {
        handedBack.add(new HandedBack(row, postponedId));
    }

    /** Spares a retry the wait for the next full scan. Beside a long backoff, that wait does not matter. */
    void expect(DueRange row, Duration backoff) {
        if (backoff.compareTo(LONGEST_EXPECTED) <= 0) {
            long step = (System.nanoTime() - origin + backoff.toNanos()) / STEP + 2;
            retries.merge(new RetryGroup(step, row.priority()), row, DueRange::union);
        }
    }

    Set<String> postponed() {
        return postponed.keySet();
    }

    /** The ranges to claim from next, all of one poison level, highest priority first. */
    List<DueRange> next(boolean poisonCandidates) {
        for (HandedBack row = handedBack.poll(); row != null; row = handedBack.poll()) {
            add(row.range);
            if (row.postponed != null && postponed.size() < MOST_POSTPONED) {
                postponedAt = postponed.isEmpty() ? System.nanoTime() : postponedAt;
                postponed.put(row.postponed, row.range);
            }
        }
        var due = retries.headMap(new RetryGroup((System.nanoTime() - origin) / STEP, Long.MAX_VALUE));
        for (var retry = due.pollFirstEntry(); retry != null; retry = due.pollFirstEntry()) {
            add(retry.getValue());
        }
        if (ranges.isEmpty() || System.nanoTime() - postponedAt > LONGEST_POSTPONEMENT) {
            postponed.values().forEach(this::add);
            postponed.clear();
        }
        int poisonLevel = poisonCandidates && !ranges.isEmpty() ? ranges.first().poisonLevel() : 0;
        return ranges.stream()
                .filter(range -> range.poisonLevel() == poisonLevel)
                .limit(MOST_RANGES)
                .toList();
    }

    /** Forgets ranges in which a claim found nothing more. */
    void exhausted(List<DueRange> searched) {
        searched.forEach(ranges::remove);
    }

    /** Forgets what lies before the row at which a claim stopped. */
    void reached(List<DueRange> searched, long priority, Instant createdAt) {
        for (DueRange range : searched) {
            if (range.priority() >= priority) {
                ranges.remove(range);
            }
            if (range.priority() == priority) {
                ranges.add(range.from(createdAt));
            }
        }
    }
}
