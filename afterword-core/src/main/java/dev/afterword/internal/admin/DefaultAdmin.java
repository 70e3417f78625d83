package dev.afterword.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Archiver;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.FailedJobs;
import dev.afterword.admin.Monitor;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.inbox.InboxPruner;
import dev.afterword.internal.store.SharedState;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements {@link Admin} for any store: it checks each call's arguments, and hands the work to one of its parts. */
public final class DefaultAdmin implements Admin {
    private static final int CAUSES = 100;
    private static final Duration SEARCH_TURN = Duration.ofMillis(500);
    private static final int OPERATOR_CHARACTERS = 200;

    private final AdminContext context;
    private final Monitor monitor;
    private final String operator;
    private final Supplier<Map<String, Sender>> senders;
    private final @Nullable Duration inboxMemory;

    public DefaultAdmin(Database database, Store store) {
        context = AdminContext.of(database, store);
        monitor = new DefaultMonitor(context);
        operator = System.getProperty("user.name");
        senders = Map::of;
        inboxMemory = null;
    }

    private DefaultAdmin(
            DefaultAdmin base, String operator, Supplier<Map<String, Sender>> senders, @Nullable Duration inboxMemory) {
        context = base.context;
        monitor = base.monitor;
        this.operator = operator;
        this.senders = senders;
        this.inboxMemory = inboxMemory;
    }

    @Override
    public Admin as(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("The operator's name is blank");
        }
        return new DefaultAdmin(this, Texts.clean(name, OPERATOR_CHARACTERS), senders, inboxMemory);
    }

    @Override
    public Admin withSenders(Supplier<Map<String, Sender>> value) {
        return new DefaultAdmin(this, operator, requireNonNull(value, "The senders are null"), inboxMemory);
    }

    @Override
    public Admin withInboxMemory(Duration memory) {
        return new DefaultAdmin(this, operator, senders, Limits.checkPositive("The inbox's memory", memory));
    }

    @Override
    public Status status() {
        return StatusReader.read(checked(), destinations());
    }

    @Override
    public StoredMessage.Page dead(Selection selection, @Nullable String after, int limit) {
        List<StoreAdmin.Listed> rows = checked()
                .messages()
                .dead(deadOnly(selection), after == null ? null : StoreAdmin.Position.parse(after), limit(limit) + 1);
        StoreAdmin.Position last = rows.size() > limit ? rows.get(limit - 1).position() : null;
        return new StoredMessage.Page(
                rows.stream().limit(limit).map(StoreAdmin.Listed::message).toList(),
                last == null ? null : last.toString());
    }

    @Override
    public List<StoredMessage.Cause> causes(Selection selection) {
        return checked().messages().causes(deadOnly(selection), CAUSES);
    }

    @Override
    public FailedJobs failedJobs(Selection selection, int offset, int limit) {
        Limits.checkBetween("The offset", offset, 0, Integer.MAX_VALUE);
        Destinations destinations = destinations();
        FailedJobs page = new SelectedJobs(
                        destinations.behind(selection.queue(), checked().messages()),
                        selection,
                        context.messages().rowIds(selection.ids()))
                .page(offset, limit(limit), CAUSES);
        var unreachable = new TreeMap<>(destinations.failures());
        unreachable.putAll(page.unreachable());
        return new FailedJobs(page.jobs(), page.matching(), page.causes(), page.unread(), unreachable);
    }

    @Override
    public Optional<Downstream.Details> failedJob(String queue, String id) {
        Destinations.Answer<Downstream.Details> job = destinations().ask(queue, jobs -> jobs.findFailed(id));
        if (job.error() != null) {
            throw new AfterwordException("The jobs behind " + queue + " cannot be read: " + job.error());
        }
        return Optional.ofNullable(job.value());
    }

    @Override
    public UUID messageId(String typed) {
        return context.messageId(typed.strip());
    }

    @Override
    public List<StoredMessage.Details> showAll(UUID id) {
        List<StoreAdmin.Found> fates = checked().messages().find(requireNonNull(id, "The id is null"));
        Destinations destinations = destinations();
        LiveRelays live = context.liveRelays();
        Instant now = context.now();
        return fates.stream()
                .map(found -> {
                    StoredMessage.Job job = destinations.jobOf(found.message());
                    return new StoredMessage.Details(
                            found.message(),
                            found.content(),
                            found.failures(),
                            found.behind() == null ? null : found.behind().id(),
                            job,
                            new Explanation(found, live, now, job).sentence());
                })
                .toList();
    }

    @Override
    public Search.Page search(Search search, @Nullable String after, int limit) {
        long deadline = System.nanoTime() + SEARCH_TURN.toNanos();
        StoreAdmin store = checked().messages();
        Destinations destinations = destinations();
        var matches = new ArrayList<Search.Match>();
        var page = new Search.Page(List.of(), null, after);
        do {
            page = store.search(search, page.next(), limit(limit) - matches.size());
            for (Search.Match match : page.matches()) {
                matches.add(new Search.Match(match.message(), match.preview(), destinations.jobOf(match.message())));
            }
        } while (page.next() != null && matches.size() < limit && System.nanoTime() - deadline < 0);
        return new Search.Page(List.copyOf(matches), page.reached(), page.next());
    }

    @Override
    public List<StoredMessage> withKey(String key, int limit) {
        Limits.checkKey("key", requireNonNull(key, "The key is null"));
        return checked().messages().withKey(key, limit(limit));
    }

    @Override
    public Result replay(Selection selection, Replay how) {
        return replayer().replay(selection, how, inboxMemory());
    }

    @Override
    public Result discard(Selection selection, boolean dryRun, LongConsumer progress) {
        return replayer().discard(selection, dryRun, progress);
    }

    @Override
    public Result cancel(Selection selection, boolean dryRun, LongConsumer progress) {
        return replayer().cancel(selection, dryRun, progress);
    }

    @Override
    public long hasten(@Nullable String queue, boolean delays, boolean dryRun) {
        if (queue != null) {
            checkQueue(queue);
        }
        if (dryRun) {
            return checked().messages().countHastenable(queue, delays);
        }
        String target = Objects.requireNonNullElse(queue, "all queues") + (delays ? ", with delays" : "");
        return auditLog()
                .run(
                        "hasten",
                        target,
                        null,
                        done -> {},
                        runner -> runner.run(context.messages().hasten(queue, delays, context.now()), Long.MAX_VALUE));
    }

    @Override
    public boolean pause(String queue) {
        return pauses(queue).pause(queue, operator, context.name());
    }

    @Override
    public boolean resume(String queue) {
        boolean changed = pauses(queue).resume(queue);
        if (changed) {
            context.messages().wakeRelays();
            auditLog().note("resume", queue);
        }
        return changed;
    }

    @Override
    public long prune(Duration olderThan, @Nullable Archiver archiver, LongConsumer progress) {
        return new Pruning(context, archiver).everyQueue(olderThan, progress);
    }

    @Override
    public long pruneServed(Collection<String> routes, Duration retention, @Nullable Archiver archiver) {
        return new Pruning(context, archiver).served(Set.copyOf(routes), retention, false);
    }

    @Override
    public List<String> archivedQueues() {
        return RetentionRecords.read(checked()).archivedRoutes();
    }

    @Override
    public boolean stopArchiving(String queue) {
        Limits.checkKey("queue name", requireNonNull(queue, "The queue is null"));
        boolean changed = RetentionRecords.stopArchiving(checked(), queue);
        if (changed) {
            auditLog().note("stop archiving", queue);
        }
        return changed;
    }

    @Override
    public long erase(Erasure erasure, boolean dryRun, LongConsumer progress) {
        var steps = new ShrinkingSteps(checked().store().cleanup().erase(erasure, dryRun));
        Function<StepRunner, Long> work = runner -> {
            long erased = runner.run(steps, Long.MAX_VALUE);
            if (runner.stopped()) {
                throw new AfterwordException("The erasure was stopped before its end. Run it again.");
            }
            return erased;
        };
        return dryRun
                ? work.apply(new StepRunner(null, progress))
                : auditLog().run("erase", erasure.toString(), null, progress, work);
    }

    @Override
    public List<Action> actions(long before, int limit) {
        return auditLog().list(before, limit(limit));
    }

    @Override
    public boolean stop(long action) {
        return auditLog().stop(action);
    }

    @Override
    public Optional<String> table() {
        return Optional.ofNullable(context.store().table());
    }

    @Override
    public Monitor monitor() {
        return monitor;
    }

    @Override
    public List<Finding> doctor() {
        return new Doctor(context, destinations(), this::inboxMemory).examine();
    }

    private AdminContext checked() {
        context.messages().check();
        return context;
    }

    private Destinations destinations() {
        return new Destinations(Map.copyOf(senders.get()));
    }

    private AuditLog auditLog() {
        return new AuditLog(checked(), operator);
    }

    private Replayer replayer() {
        return new Replayer(context, auditLog(), destinations());
    }

    private void checkQueue(String queue) {
        // The user's own table may hold any name.
        if (context.store().table() == null || RoutePatterns.isPattern(queue)) {
            Limits.checkQueue(queue);
        }
        Limits.checkKey("queue name", queue);
    }

    private SharedState pauses(String queue) {
        checkQueue(queue);
        checked().requireSchema("A pause");
        return context.shared();
    }

    // An inbox here may not be the receivers', so its memory can shorten the default and not lengthen it.
    private Duration inboxMemory() {
        return inboxMemory != null
                ? inboxMemory
                : InboxPruner.shortestMemory(context.database())
                        .filter(memory -> memory.compareTo(InboxPruner.DEFAULT_MEMORY) < 0)
                        .orElse(InboxPruner.DEFAULT_MEMORY);
    }

    private static Selection deadOnly(Selection selection) {
        if (selection.kind() != Selection.Kind.DEAD) {
            throw new IllegalArgumentException(
                    "Only dead letters can be listed here; search lists messages in any state");
        }
        return selection;
    }

    private static int limit(int limit) {
        Limits.checkBetween("The limit", limit, 1, LONGEST_LIST);
        return limit;
    }
}
