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
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Where one queue's due rows are thought to be. It is only a hint: a claim checks each row, and the next whole survey
 * puts it right. Any thread may hand rows back; all else is for the thread that claims.
 */
final class Backlog {
    private static final int MOST_SPANS = 256;
    private static final int MOST_POSTPONED = 1024;
    private static final long LONGEST_POSTPONEMENT = Duration.ofMinutes(1).toNanos();

    private static final Duration LONGEST_EXPECTED = Duration.ofMinutes(5);
    private static final long STEP = Duration.ofMillis(50).toNanos();

    private final long origin = System.nanoTime();
    private final ConcurrentNavigableMap<Turn, Span> retries =
            new ConcurrentSkipListMap<>(Comparator.comparingLong(Turn::step).thenComparingLong(Turn::priority));
    private final TreeSet<Span> spans = new TreeSet<>(Comparator.comparingInt(Span::suspicion)
            .thenComparingLong(Span::priority)
            .reversed());
    private final Queue<HandedBack> handedBack = new ConcurrentLinkedQueue<>();
    private final Map<UUID, Span> postponed = new HashMap<>();
    private long postponedAt;

    private record HandedBack(Span span, @Nullable UUID postponed) {}

    /** Retries that come due together. */
    private record Turn(long step, long priority) {}

    void add(Span span) {
        Span known = spans.floor(span);
        boolean alike = known != null && known.suspicion() == span.suspicion() && known.priority() == span.priority();
        spans.remove(span);
        spans.add(alike ? span.union(requireNonNull(known)) : span);
    }

    void clear() {
        spans.clear();
    }

    boolean isEmpty() {
        return spans.isEmpty() && postponed.isEmpty() && handedBack.isEmpty();
    }

    /** A postponed row is passed over while others are due, so that one row cannot use up every probe of an outage. */
    void handBack(Span row, @Nullable UUID postponedId) {
        handedBack.add(new HandedBack(row, postponedId));
    }

    /** Spares a retry the wait for the next whole survey. Beside a long backoff, that wait does not matter. */
    void expect(Span row, Duration backoff) {
        if (backoff.compareTo(LONGEST_EXPECTED) <= 0) {
            long step = (System.nanoTime() - origin + backoff.toNanos()) / STEP + 2;
            retries.merge(new Turn(step, row.priority()), row, Span::union);
        }
    }

    Set<UUID> postponed() {
        return postponed.keySet();
    }

    /** The spans to claim from next, all equally suspect, highest priority first. */
    List<Span> next(boolean suspects) {
        for (HandedBack row = handedBack.poll(); row != null; row = handedBack.poll()) {
            add(row.span);
            if (row.postponed != null && postponed.size() < MOST_POSTPONED) {
                postponedAt = postponed.isEmpty() ? System.nanoTime() : postponedAt;
                postponed.put(row.postponed, row.span);
            }
        }
        var due = retries.headMap(new Turn((System.nanoTime() - origin) / STEP, Long.MAX_VALUE));
        for (var retry = due.pollFirstEntry(); retry != null; retry = due.pollFirstEntry()) {
            add(retry.getValue());
        }
        if (spans.isEmpty() || System.nanoTime() - postponedAt > LONGEST_POSTPONEMENT) {
            postponed.values().forEach(this::add);
            postponed.clear();
        }
        int suspicion = suspects && !spans.isEmpty() ? spans.first().suspicion() : 0;
        return spans.stream()
                .filter(span -> span.suspicion() == suspicion)
                .limit(MOST_SPANS)
                .toList();
    }

    /** A claim found nothing more in these. */
    void exhausted(List<Span> searched) {
        searched.forEach(spans::remove);
    }

    /** A claim stopped at this row. */
    void reached(List<Span> searched, long priority, Instant createdAt) {
        for (Span span : searched) {
            if (span.priority() >= priority) {
                spans.remove(span);
            }
            if (span.priority() == priority) {
                spans.add(span.from(createdAt));
            }
        }
    }
}
