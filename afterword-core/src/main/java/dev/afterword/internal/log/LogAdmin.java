package dev.afterword.internal.log;

import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.schema.Rights;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The log's part of administration. */
final class LogAdmin implements StoreAdmin {
    /** A step may hold the lock on all lanes, so it is kept short. */
    private static final int MOST_IN_STEP = 1000;

    // With no relay, each status would read the whole backlog again. Sealed once, it is a few parcels.
    private static final String SEAL_BACKLOG = """
            select (afterword.seal(65536)).sealed > 0 from afterword.sealed_up_to()
            where high + 50000 < (select max(seq) from afterword.retained)
                and current_setting('transaction_read_only') = 'off'
                and (select bool_and(has_table_privilege(name, needed))
                    from unnest(array['afterword.cursor', 'afterword.gap', 'afterword.batch', 'afterword.queue']) name,
                        unnest(array['insert', 'update', 'delete']) needed)
            """;
    private static final String FIGURES = "select * from afterword.figures";
    private static final String BOUNDARY = "select afterword.first_staged_since(?)";
    private static final String DEAD_COUNT = "select count(*) from afterword.batch p where :filter";
    private static final String SENT_COUNT = """
            with selected as (select size, seqs from afterword.receipt r where :filter)
            select sum(size), sum(afterword.size_of(seqs * int8multirange(int8range(-young, young)))) filter (where abs(lower(seqs)) < young)
            from selected, (values (?::bigint)) boundary (young)
            """;
    private static final String REPLAY = "select afterword.replay(?, ?, ?)";
    private static final String HASTEN = "select afterword.hasten(?, ?, ?)";
    private static final String DISCARD = "select cardinality(afterword.discard(?, ?))";
    private static final String COPY_SENT = "select afterword.copy(?)";
    private static final String COPY_DEAD = "select afterword.copy(afterword.discard(?, ?))";
    private static final String ANNOUNCE = "select afterword.announce()";
    private static final String SEQUENCE = """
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
    public Optional<Found> find(UUID id) {
        return lookup.find(id);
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
        // Capture stores a malformed row under the negative of its number.
        long firstYoung =
                sql.query(BOUNDARY, row -> row.getLong(1), stagedBefore).get(0);
        if (selection.sent()) {
            Filter filter = LogFilters.sent(selection);
            return sql.query(SENT_COUNT, row -> new Tally(row.getLong(1), row.getLong(2)), filter, firstYoung)
                    .get(0);
        }
        Filter dead = LogFilters.dead(selection);
        return new Tally(
                countDead(dead),
                firstYoung == 0
                        ? 0
                        : countDead(dead.and("afterword.width(p.seqs) = 1 and lower(p.seqs) < ?", firstYoung)
                                .and("lower(p.seqs) > ?", -firstYoung)));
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
        return steps(selection, seqs -> asNew ? copy(seqs, selection) : replay(seqs, selection));
    }

    private Step replay(long[] seqs, Selection selection) {
        return new Step(onceSealed(REPLAY, seqs, selection.sent(), selection.until()), List.of());
    }

    @Override
    public Steps hasten(@Nullable String queue, Instant start) {
        return most -> Optional.of(onceSealed(HASTEN, queue, Math.min(most, MOST_IN_STEP), start))
                .filter(count -> count > 0)
                .map(count -> new Step(count, List.of()));
    }

    /** Calls a function that first catches up with sealing, a transaction at a time, and answers null until it has. */
    private long onceSealed(String call, @Nullable Object... parameters) {
        long count;
        do {
            count = sql.query(call, row -> row.getObject(1) == null ? -1 : row.getLong(1), parameters)
                    .get(0);
        } while (count < 0);
        return count;
    }

    private Step copy(long[] seqs, Selection selection) {
        Sql.Row<UUID> id = row -> row.getObject(1, UUID.class);
        List<UUID> copies = selection.sent()
                ? sql.query(COPY_SENT, id, (Object) seqs)
                : sql.query(COPY_DEAD, id, seqs, selection.until());
        return new Step(copies.size(), copies);
    }

    @Override
    public Steps discard(Selection deadLetters) {
        return steps(
                deadLetters,
                seqs -> new Step(
                        sql.query(DISCARD, row -> row.getLong(1), seqs, deadLetters.until())
                                .get(0),
                        List.of()));
    }

    private Steps steps(Selection selection, Function<long[], Step> change) {
        MessagePager picker = MessagePager.of(sql, selection);
        return most -> Optional.of(picker.next(Math.min(most, MOST_IN_STEP)))
                .filter(seqs -> seqs.length > 0)
                .map(change);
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
                                                + " is in use. Staging can fail until that is mended.",
                                        Migrations.REMEDY)
                                : Finding.ok("sequence", "The log's sequence is ahead of every stored message."))
                .get(0);
    }
}
