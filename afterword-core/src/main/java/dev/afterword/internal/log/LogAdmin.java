package dev.afterword.internal.log;

import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.schema.Rights;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements operators' requests on the log. It counts and pages here, and replay.sql makes the changes. */
final class LogAdmin implements StoreAdmin {
    /** A step may hold the lock on all lanes, so it is kept short. */
    private static final int MOST_IN_STEP = 1000;

    // With no relay, each status would read the whole backlog again. Sealed once, it is a few batches.
    private static final String SEAL_BACKLOG = WITHOUT_LONG_WAITS + """
            select (afterword.seal(65536)).sealed > 0 from afterword.sealed_up_to()
            where high + 50000 < (select max(seq) from afterword.retained)
                and current_setting('transaction_read_only') = 'off'
                and (select bool_and(has_table_privilege(name, needed))
                    from unnest(array['afterword.cursor', 'afterword.gap', 'afterword.batch', 'afterword.receipt', 'afterword.queue']) name,
                        unnest(array['insert', 'update', 'delete']) needed)
            """;
    private static final String SEAL_ALL = "select afterword.seal_all()";
    private static final String FIGURES = WITHOUT_LONG_WAITS + "select * from afterword.figures";
    private static final String UNROUTED = WITHOUT_LONG_WAITS + "select * from afterword.unrouted order by topic";
    private static final String SUBSCRIBERS = """
            select queue, pattern, nullif(tenant, ''), bool_or(caught_up is not null) from afterword.subscription
            group by queue, pattern, tenant having bool_or(upper_inf(seqs)) order by pattern, queue, tenant
            """;
    private static final String BOUNDARY = "select afterword.first_staged_since(?)";
    private static final String DEAD_COUNT = "select count(*) from afterword.batch b where :filter";
    private static final String SENT_COUNT = """
            with receipts as (select size, seqs from afterword.receipt r where :filter),
                given (tenant, young) as (values (?::text, ?::bigint))
            select sum(case when tenant is null then size else afterword.size_of(selected) end),
                sum(afterword.size_of(selected * afterword.numbers(-young, young))) filter (where abs(lower(seqs)) < young)
            from receipts, given, afterword.rows_matching(seqs, tenant, null, null) selected
            """;
    private static final String REPLAY = "select afterword.replay(?, ?::bigint[], ?, ?)";
    private static final String REPLAY_AS_NEW = "select afterword.replay_as_new(?, ?::bigint[], ?, ?)";
    private static final String DISCARD = "select afterword.discard(?, ?::bigint[], ?)";
    private static final String CANCEL = "select afterword.cancel_waiting(?, ?::bigint[])";
    private static final String HASTEN = "select afterword.hasten(?, ?, ?, ?)";
    private static final String BACKOFFS = "select sum(size) from afterword.hastenable(?, false, 'infinity')";
    private static final String ANNOUNCE = "select afterword.announce()";
    private static final String SEQUENCE = WITHOUT_LONG_WAITS + """
            select greatest(high, (select max(seq) from afterword.retained)) as used, last_value - (not is_called)::integer as drawn
            from afterword.sealed_up_to(), afterword.log_seq
            """;

    private final Database database;
    private final AdminSql sql;
    private final LogLookup lookup;

    LogAdmin(Database database) {
        this.database = database.withTimeout(TIMEOUT);
        sql = new AdminSql(this.database);
        lookup = new LogLookup(sql);
    }

    @Override
    public void check() {
        Migrations.OUTBOX.check(database);
    }

    @Override
    public List<Figures> figures() {
        boolean sealing = true;
        while (sealing && !Thread.currentThread().isInterrupted()) {
            sealing = sql.query(SEAL_BACKLOG, row -> row.getBoolean(1)).contains(true);
        }
        return sql.query(
                FIGURES,
                row -> new Figures(
                        row.getString("queue"),
                        Sql.instantOrNull(row, "oldest_due"),
                        row.getLong("backlog"),
                        row.getLong("delayed"),
                        row.getLong("dead"),
                        row.getLong("held"),
                        row.getLong("blocked_keys"),
                        row.getLong("sent")));
    }

    @Override
    public List<Listed> dead(Selection selection, @Nullable Position after, int limit) {
        return lookup.dead(selection, after, limit);
    }

    @Override
    public List<StoredMessage.Cause> causes(Selection selection, int limit) {
        return lookup.causes(selection, limit);
    }

    @Override
    public List<Found> find(UUID id) {
        return lookup.find(id);
    }

    @Override
    public Search.Page search(Search search, @Nullable String after, int limit) {
        return new LogSearch(sql).search(search, after, limit);
    }

    @Override
    public List<Status.Subscriber> subscribers() {
        return database.query(
                SUBSCRIBERS,
                row -> new Status.Subscriber(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)));
    }

    @Override
    public Map<String, Long> unrouted() {
        var counts = new TreeMap<String, Long>();
        sql.query(UNROUTED, row -> Map.entry(row.getString(1), row.getLong(2)))
                .forEach(topic -> counts.put(topic.getKey(), topic.getValue()));
        return Collections.unmodifiableMap(counts);
    }

    @Override
    public List<StoredMessage> withKey(String key, int limit) {
        return lookup.withKey(key, limit);
    }

    @Override
    public Tally count(Selection selection, Instant stagedBefore) {
        if (!selection.ids().isEmpty()) {
            List<MessagePager.Named> named = MessagePager.named(sql, selection);
            return new Tally(
                    named.size(),
                    named.stream()
                            .filter(message -> message.stagedAt().isBefore(stagedBefore))
                            .count());
        }
        if (selection.kind() == Selection.Kind.WAITING) {
            sealAll();
            return new Tally(MessagePager.countWaiting(sql, selection), 0);
        }
        // A row that bypasses sealing is stored under the negative of its number.
        long firstYoung =
                sql.query(BOUNDARY, row -> row.getLong(1), stagedBefore).get(0);
        if (selection.sent()) {
            Filter filter = LogFilters.sent(selection);
            return sql.query(
                            SENT_COUNT,
                            row -> new Tally(row.getLong(1), row.getLong(2)),
                            filter,
                            selection.tenant(),
                            firstYoung)
                    .get(0);
        }
        Filter dead = LogFilters.dead(selection);
        return new Tally(
                countDead(dead),
                firstYoung == 0
                        ? 0
                        : countDead(dead.and("afterword.width(b.seqs) = 1 and lower(b.seqs) < ?", firstYoung)
                                .and("lower(b.seqs) > ?", -firstYoung)));
    }

    private long countDead(Filter filter) {
        return sql.query(DEAD_COUNT, row -> row.getLong(1), filter).get(0);
    }

    @Override
    public Set<UUID> matching(Selection selection) {
        return MessagePager.named(sql, selection).stream()
                .map(MessagePager.Named::id)
                .collect(Collectors.toSet());
    }

    @Override
    public Steps replay(Selection selection, boolean asNew) {
        return steps(selection, (queue, seqs) -> {
            if (!asNew) {
                return new Step(untilDone(REPLAY, queue, seqs, selection.sent(), selection.until()), List.of());
            }
            List<UUID> copies = sql.query(
                    REPLAY_AS_NEW,
                    row -> row.getObject(1, UUID.class),
                    queue,
                    seqs,
                    selection.sent(),
                    selection.until());
            return new Step(copies.size(), copies);
        });
    }

    @Override
    public Steps discard(Selection deadLetters) {
        return steps(
                deadLetters,
                (queue, seqs) -> new Step(untilDone(DISCARD, queue, seqs, deadLetters.until()), List.of()));
    }

    @Override
    public Steps cancel(Selection waiting) {
        sealAll();
        return steps(waiting, (queue, seqs) -> new Step(untilDone(CANCEL, queue, seqs), List.of()));
    }

    @Override
    public Steps hasten(@Nullable String queue, boolean delays, Instant start) {
        return most -> Optional.of(untilDone(HASTEN, queue, delays, Math.min(most, MOST_IN_STEP), start))
                .filter(count -> count > 0)
                .map(count -> new Step(count, List.of()));
    }

    @Override
    public long countHastenable(@Nullable String queue, boolean delays) {
        long backoffs = sql.query(BACKOFFS, row -> row.getLong(1), queue).get(0);
        return !delays
                ? backoffs
                : backoffs
                        + figures().stream()
                                .filter(figures ->
                                        queue == null || figures.queue().equals(queue))
                                .mapToLong(Figures::delayed)
                                .sum();
    }

    private void sealAll() {
        boolean done = false;
        while (!done) {
            done = sql.query(SEAL_ALL, row -> row.getBoolean(1)).get(0);
        }
    }

    /** Calls a function that returns a count, or null while it is still catching up with sealing. */
    private long untilDone(String call, @Nullable Object... parameters) {
        long count;
        do {
            count = sql.query(call, row -> row.getObject(1) == null ? -1 : row.getLong(1), parameters)
                    .get(0);
        } while (count < 0);
        return count;
    }

    private Steps steps(Selection selection, BiFunction<String, long[], Step> changeInQueue) {
        MessagePager pager = MessagePager.of(sql, selection);
        return most -> pager.next(Math.min(most, MOST_IN_STEP)).entrySet().stream()
                .map(queue -> changeInQueue.apply(queue.getKey(), queue.getValue()))
                .reduce((first, second) -> new Step(
                        first.messages() + second.messages(),
                        Stream.concat(first.copies().stream(), second.copies().stream())
                                .toList()));
    }

    @Override
    public void wakeRelays() {
        database.run(ANNOUNCE);
    }

    @Override
    public List<Finding> doctor() {
        Finding rights = Rights.check(database);
        return rights.level() == Finding.Level.OK ? List.of(rights, sequence()) : List.of(rights);
    }

    private Finding sequence() {
        return sql.query(
                        SEQUENCE,
                        row -> row.getLong("drawn") < row.getLong("used")
                                ? Finding.problem(
                                        "sequence",
                                        "The log's sequence was reset: it is at " + row.getLong("drawn") + ", and "
                                                + row.getLong("used")
                                                + " is in use. Staging can fail until that is repaired.",
                                        Migrations.REMEDY)
                                : Finding.ok("sequence", "The log's sequence is ahead of every stored message."))
                .get(0);
    }
}
