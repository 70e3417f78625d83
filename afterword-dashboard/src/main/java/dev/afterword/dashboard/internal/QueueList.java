package dev.afterword.dashboard.internal;

import dev.afterword.admin.Status;
import dev.afterword.admin.Status.QueueStatus;
import dev.afterword.destination.Downstream;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Filters, orders and pages the overview's queues. Unless another order is asked for, those in trouble come first, so
 * that none can hide on a later page.
 *
 * @param rows the queues on this page
 * @param matching how many pass the filter, on all pages
 */
record QueueList(
        List<QueueStatus> rows,
        int matching,
        int page,
        @Nullable String filter,
        @Nullable String sort) {
    static final int PAGE = 50;

    /** How a queue is doing, worst first. */
    enum Condition {
        NOT_DELIVERING("bad"),
        HAS_FAILURES("bad"),
        SLOW_OR_PAUSED("warn"),
        FINE("");

        final String tone;

        Condition(String tone) {
            this.tone = tone;
        }
    }

    static QueueList of(Status status, Request request) {
        String filter = request.typed("filter");
        String sort = request.field("sort");
        List<QueueStatus> all = status.queues().stream()
                .filter(queue -> passes(queue.name(), filter))
                .sorted(order(sort))
                .toList();
        int lastPage = Math.max(0, all.size() - 1) / PAGE + 1;
        int page = (int) Math.max(1, Math.min(lastPage, request.number("page", 1, Integer.MAX_VALUE)));
        return new QueueList(
                all.subList((page - 1) * PAGE, Math.min(all.size(), page * PAGE)), all.size(), page, filter, sort);
    }

    static boolean passes(String queue, @Nullable String filter) {
        return filter == null || queue.toLowerCase(Locale.ROOT).contains(filter.toLowerCase(Locale.ROOT));
    }

    static Condition condition(QueueStatus queue) {
        var jobs = Objects.requireNonNullElse(queue.downstream(), new Downstream.Backlog(0, Duration.ZERO, 0));
        List<String> lags = List.of(Formats.tone(queue.lag()), Formats.tone(jobs.oldestWaiting()));
        if (queue.breaker() != null
                || queue.downstreamError() != null
                || (!queue.served() && queue.backlog() > 0)
                || lags.contains("bad")) {
            return Condition.NOT_DELIVERING;
        }
        if (queue.dead() + jobs.failed() > 0) {
            return Condition.HAS_FAILURES;
        }
        return queue.paused() || lags.contains("warn") ? Condition.SLOW_OR_PAUSED : Condition.FINE;
    }

    boolean hasNext() {
        return page * PAGE < matching;
    }

    String path(int toPage) {
        return Formats.withQuery("/", "filter", filter, "sort", sort, "page", toPage == 1 ? null : toPage);
    }

    // The sort is stable, so queues that tie stay in the order of their names from one refresh to the next.
    private static Comparator<QueueStatus> order(@Nullable String sort) {
        return switch (String.valueOf(sort)) {
            case "lag" -> Comparator.comparing(QueueStatus::lag).reversed();
            case "backlog" -> Comparator.comparingLong(QueueStatus::backlog).reversed();
            case "rate" -> Comparator.comparingLong(QueueStatus::sentLastMinute).reversed();
            default -> Comparator.comparing(QueueList::condition);
        };
    }
}
