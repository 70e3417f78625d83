package dev.afterword.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.Archiver;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.store.Cleanup;
import dev.afterword.internal.store.StoreAdmin.Steps;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which delivered and discarded messages may go, and has the store remove them. Several services can share an
 * outbox, so each queue is kept for as long as its own relays want, and an archived queue is left to an archiver.
 */
final class Pruning {
    /** Stands for the queue of published messages that have no subscriber. */
    private static final String NO_QUEUE = "";
    /** How far past its retention an archived queue may be before the doctor asks where its archiver is. */
    private static final Duration ARCHIVER_IS_LATE = Duration.ofMinutes(10);

    private final AdminContext context;
    private final Cleanup cleanup;
    private final @Nullable Archiver archiver;
    private final Runnable afterStep;

    Pruning(AdminContext context, @Nullable Archiver archiver, Runnable afterStep) {
        this.context = context;
        this.archiver = archiver;
        this.afterStep = afterStep;
        cleanup = context.store().cleanup();
    }

    Pruning(AdminContext context, @Nullable Archiver archiver) {
        this(context, archiver, () -> {});
    }

    /** How one queue is pruned. */
    private record Rule(Duration age, boolean archives) {}

    /** What an operator asks for: one age for all queues, and the space back at once. */
    long everyQueue(Duration age, LongConsumer progress) {
        checkAge(age);
        Instant before = context.now().minus(age);
        RetentionRecords records = RetentionRecords.read(context);
        List<String> queues = cleanup.queuesSettledBefore(before).stream()
                .filter(queue -> archiver != null || !records.isArchived(queue))
                .toList();
        long pruned = prune(before, queues, archiver != null, progress);
        tidy(Duration.ZERO);
        return pruned;
    }

    /** What a relay does: prunes the queues of these routes and, if asked, those that no live relay serves. */
    long served(Set<String> routes, Duration retention, boolean unservedToo) {
        checkAge(retention);
        LiveRelays relays = context.liveRelays();
        record(routes, route -> longer(retention, relays.retention(route)), true);
        RetentionRecords records = RetentionRecords.read(context);
        // The rows of a user's table may be another program's, so there a relay keeps to its own queues.
        boolean adopts = unservedToo && context.store().table() == null;
        Optional<Duration> byDefault = adopts ? retentionOfUnrecorded() : Optional.empty();
        Instant now = context.now();

        var queuesByRule = new HashMap<Rule, List<String>>();
        for (String queue : cleanup.queuesSettledBefore(adopts ? now : now.minus(retention))) {
            boolean own = RoutePatterns.routeOf(queue, routes).isPresent();
            boolean archives = own && archiver != null;
            if ((own || adopts) && (archives || !records.isArchived(queue))) {
                Optional<Duration> age = own || queue.equals(NO_QUEUE)
                        ? Optional.of(longer(retention, wantedByLiveRelays(queue, relays)))
                        : records.retention(queue).or(() -> byDefault).filter(recorded -> !relays.serves(queue));
                age.ifPresent(found -> queuesByRule
                        .computeIfAbsent(new Rule(found, archives), rule -> new ArrayList<>())
                        .add(queue));
            }
        }
        // Archived queues come last, so that an archiver that keeps failing holds up nothing else.
        long pruned = prune(queuesByRule, now, false);
        tidy(retention);
        long archived = prune(queuesByRule, now, true);
        if (archived > 0) {
            cleanup.reclaimSpace(retention, steps -> run(steps, done -> {}));
        }
        return pruned + archived;
    }

    /** Puts these routes on record before any of their messages is delivered. It never shortens a recorded retention. */
    void announce(Collection<String> routes, Duration retention) {
        record(routes, route -> retention, false);
    }

    /** Warns of archived queues that nobody prunes, which is what happens once their archiver is taken away. */
    List<Finding> doctor() {
        RetentionRecords records = RetentionRecords.read(context);
        if (records.archivedRoutes().isEmpty()) {
            return List.of();
        }
        Instant late = context.now().minus(ARCHIVER_IS_LATE);
        var settledBefore = new HashMap<Duration, Set<String>>();
        List<String> overdue = cleanup.queuesSettledBefore(late).stream()
                .filter(records::isArchived)
                .filter(queue -> settledBefore
                        .computeIfAbsent(
                                records.retention(queue).orElseThrow(),
                                age -> Set.copyOf(cleanup.queuesSettledBefore(late.minus(age))))
                        .contains(queue))
                .toList();
        return List.of(
                overdue.isEmpty()
                        ? Finding.ok("archive", "Archived: " + String.join(", ", records.archivedRoutes()) + ".")
                        : Finding.warning(
                                "archive",
                                "Messages past their retention wait for an archiver in " + String.join(", ", overdue)
                                        + ".",
                                "Run a relay with the archiver, or end the archiving: afterword prune --stop-archiving QUEUE"));
    }

    private void checkAge(Duration age) {
        if (!age.isZero()) {
            Limits.checkPositive("The age", age);
        }
        context.messages().check();
    }

    private void record(Collection<String> routes, Function<String, Duration> retention, boolean mayShorten) {
        if (archiver != null) {
            context.requireSchema("An archiver, which every pruner must know of,");
        }
        if (!routes.isEmpty() && (archiver != null || context.store().table() == null)) {
            var retentions = new HashMap<String, Duration>();
            routes.forEach(route -> retentions.put(route, retention.apply(route)));
            RetentionRecords.record(context, retentions, archiver != null, mayShorten);
        }
    }

    /** The default, but not right after an upgrade: the queue's own relay may have yet to say that it archives. */
    private Optional<Duration> retentionOfUnrecorded() {
        return Optional.ofNullable(context.store().defaultRetention())
                .filter(age -> RetentionRecords.keptFor(context).compareTo(age) >= 0);
    }

    /** A message with no subscriber is kept for any relay that may yet subscribe to it. */
    private static Duration wantedByLiveRelays(String queue, LiveRelays relays) {
        Duration ofQueue = relays.retention(queue);
        return queue.equals(NO_QUEUE)
                ? longer(ofQueue, relays.longestRetention().orElse(ofQueue))
                : ofQueue;
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) >= 0 ? one : other;
    }

    private long prune(Map<Rule, List<String>> queuesByRule, Instant now, boolean archives) {
        return queuesByRule.entrySet().stream()
                .filter(group -> group.getKey().archives == archives)
                .mapToLong(group -> prune(now.minus(group.getKey().age), group.getValue(), archives, done -> {}))
                .sum();
    }

    private long prune(Instant before, List<String> queues, boolean archives, LongConsumer progress) {
        return queues.isEmpty() ? 0 : run(cleanup.prune(before, queues, archives ? this::archive : null), progress);
    }

    private void tidy(Duration retention) {
        cleanup.reclaimSpace(retention, steps -> run(steps, done -> {}));
        if (context.hasSchema()) {
            context.shared().tidy();
            RetentionRecords.forgetUnused(context);
        }
    }

    private long run(Steps steps, LongConsumer progress) {
        Steps shrinking = new ShrinkingSteps(most -> {
            var step = steps.next(most);
            afterStep.run();
            return step;
        });
        return new StepRunner(null, progress).run(shrinking, Long.MAX_VALUE);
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
