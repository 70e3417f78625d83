package dev.afterword.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.admin.Archiver;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Deletes what was sent or discarded long enough ago. */
public record Pruning(AdminContext context, @Nullable Archiver archiver) {
    long everyQueue(Duration age, LongConsumer progress) {
        Instant before = begin(age);
        return prune(before, context.messages().prunable(before), progress);
    }

    /** One service's retention must not cut another's history short, so each queue is kept for whoever serves it. */
    public long served(Collection<String> routes, Duration retention) {
        Instant before = begin(retention);
        LiveRelays live = context.liveRelays();
        var queuesByAge = new HashMap<Duration, List<String>>();
        for (String queue : context.messages().prunable(before)) {
            if (RoutePatterns.routeOf(queue, routes).isPresent()) {
                Duration age = Collections.max(List.of(retention, live.retention(queue)));
                queuesByAge.computeIfAbsent(age, same -> new ArrayList<>()).add(queue);
            }
        }
        return queuesByAge.entrySet().stream()
                .mapToLong(alike -> prune(before.plus(retention).minus(alike.getKey()), alike.getValue(), done -> {}))
                .sum();
    }

    private Instant begin(Duration age) {
        if (!age.isZero()) {
            Limits.checkPositive("The age", age);
        }
        context.messages().check();
        if (context.hasSchema()) {
            context.shared().tidy();
        }
        new StepRunner(null, done -> {}).run(context.messages().tidy(), Long.MAX_VALUE);
        return context.now().minus(age);
    }

    private long prune(Instant before, List<String> queues, LongConsumer progress) {
        return queues.isEmpty()
                ? 0
                : new StepRunner(null, progress)
                        .run(
                                context.messages().prune(before, queues, archiver == null ? null : this::archive),
                                Long.MAX_VALUE);
    }

    private void archive(List<Message<byte[]>> batch) {
        try {
            requireNonNull(archiver).archive(batch);
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new AfterwordException(
                    "The archiver failed, so its messages were kept: " + Destinations.describe(e), e);
        }
    }
}
