package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Search;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Texts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers operators' questions about the user's table. What changes rows is in {@link TableChanges}. */
final class TableAdmin implements StoreAdmin {
    // No claim takes a row whose status is null, so it counts as backlog, where its lag raises the alarm.
    // A queue whose rows were all delivered long ago is still listed, as its jobs may be stuck behind the destination.
    private static final String FIGURES = WITHOUT_LONG_WAITS + """
            select queue, least(min(due), now()) as oldest, count(due) as backlog,
                count(*) filter (where status = {failed}) as dead, count(*) filter (where status = {completed}) as sent
            from (
                select {queue}, {status}, case when {status} is distinct from {failed}
                    then coalesce({dispatched_at}, {true created_at}, now()) end
                from {table} where {status} in ({pending}, {processing}, {failed}) or {status} is null
                union all
                select {queue}, case when %s > now() - interval '1 minute' then {status} end, null from {table}
                where {status} = {completed}
            ) counted (queue, status, due)
            group by queue
            """.formatted(TableFilters.SENT_AT);
    // A delivered row may still hold an error, if another program or an older relay delivered it.
    static final String STORED =
            """
            case {status} when {pending} then 'pending' when {processing} then 'processing'
                when {completed} then 'completed' when {failed} then 'failed' else {status}::text end as status,
            case when {status} <> {completed} then %s::integer end as status_code,
            case when {status} <> {completed} and %s = 0 then %s end as error,
            case {status} when {completed} then %s when {failed} then %s end as finished_at, {row id} as own_id
            """.formatted(Rows.STATUS_CODE, Rows.EXPIRIES, Rows.ERROR, TableFilters.SENT_AT, TableFilters.DIED_AT);
    private static final String DEAD = """
            select {message id} as id, {queue} as queue, {priority} as priority, {attempts} as attempts,
                {created_at} as created_at, %s
            from {table} where :filter and (%2$s, {message id}) < (?::timestamptz, ?::uuid)
            order by %2$s desc, 1 desc limit ?
            """.formatted(STORED, TableFilters.DIED_AT);
    private static final String CAUSES = """
            select {queue} as queue, %s as cause, count(*), min(%2$s) as first, max(%2$s) as last,
                (max(array[to_char(%2$s::timestamptz at time zone 'UTC', 'YYYYMMDDHH24MISSUS'), coalesce(%3$s, '')]))[2] as example
            from {table} where :filter group by 1, 2 order by 3 desc, 1, 2 limit ?
            """.formatted(TableFilters.CAUSE, TableFilters.DIED_AT, Rows.ERROR);
    private static final String FIND = """
            select %s, %s, least(coalesce({failed_at}, {processing_started_at}, {created_at}), now()) as tried_at
            from {table} where :filter
            """.formatted(Rows.MESSAGE, STORED);
    private static final String COUNT = """
            with selected as (select {created_at} as created_at from {table} where :filter)
            select count(*), count(*) filter (where created_at < ?::timestamptz) from selected
            """;
    private static final String MATCHING = "select {message id} from {table} where :filter";

    private final TableSql sql;
    private final RowIds rowIds;
    private final TableFilters filters;
    private final TableChanges changes;

    TableAdmin(Database database, OwnTable table) {
        sql = new TableSql(database.withTimeout(TIMEOUT), table);
        rowIds = new RowIds(sql);
        filters = new TableFilters(rowIds);
        changes = new TableChanges(sql);
    }

    @Override
    public void check() {
        sql.check();
    }

    @Override
    public UUID messageId(String rowId) {
        return rowIds.messageId(rowId);
    }

    @Override
    public Map<UUID, String> rowIds(List<UUID> ids) {
        return rowIds.of(ids);
    }

    @Override
    public List<Figures> figures() {
        return sql.query(FIGURES, row -> {
            long backlog = row.getLong("backlog");
            Instant oldest = backlog == 0 ? null : Sql.instant(row, "oldest");
            return new Figures(queue(row), oldest, backlog, 0, row.getLong("dead"), 0, 0, row.getLong("sent"));
        });
    }

    @Override
    public List<Listed> dead(Selection selection, @Nullable Position after, int limit) {
        String at = after == null ? "infinity" : after.at().toString();
        UUID tie = after == null ? new UUID(-1, -1) : after.tie();
        List<StoredMessage> letters = sql.query(DEAD, TableAdmin::stored, filters.of(selection), at, tie, limit);
        letters.forEach(
                letter -> Optional.ofNullable(letter.rowId()).ifPresent(own -> rowIds.remember(letter.id(), own)));
        return letters.stream()
                .map(message -> new Listed(message, new Position(requireNonNull(message.finishedAt()), message.id())))
                .toList();
    }

    @Override
    public List<StoredMessage.Cause> causes(Selection selection, int limit) {
        Sql.Row<StoredMessage.Cause> cause = row -> new StoredMessage.Cause(
                queue(row),
                row.getString("cause"),
                row.getLong("count"),
                Sql.instant(row, "first"),
                Sql.instant(row, "last"),
                row.getString("example"));
        return sql.query(CAUSES, cause, filters.of(selection), limit);
    }

    @Override
    public List<Found> find(UUID id) {
        Filter filter =
                TableFilters.among(Filter.where("true"), rowIds.of(List.of(id)).values());
        return sql.query(FIND, TableAdmin::found, filter);
    }

    @Override
    public Search.Page search(Search search, @Nullable String after, int limit) {
        return new TableSearch(sql).search(search, after, limit);
    }

    @Override
    public List<StoredMessage> withKey(String key, int limit) {
        return List.of();
    }

    @Override
    public Tally count(Selection selection, Instant stagedBefore) {
        return sql.query(COUNT, row -> new Tally(row.getLong(1), row.getLong(2)), filters.of(selection), stagedBefore)
                .get(0);
    }

    @Override
    public Set<UUID> matching(Selection selection) {
        return Set.copyOf(sql.query(MATCHING, row -> row.getObject(1, UUID.class), filters.of(selection)));
    }

    @Override
    public Steps replay(Selection selection, boolean asNew) {
        Filter filter = filters.of(selection);
        return asNew ? changes.copy(filter, selection.sent()) : changes.replay(filter);
    }

    @Override
    public Steps discard(Selection deadLetters) {
        return changes.delete(filters.of(deadLetters), null);
    }

    @Override
    public Steps hasten(@Nullable String queue, boolean delays, Instant start) {
        return changes.hasten(TableFilters.inBackoff(queue));
    }

    @Override
    public long countHastenable(@Nullable String queue, boolean delays) {
        return sql.query(COUNT, row -> row.getLong(1), TableFilters.inBackoff(queue), Instant.EPOCH)
                .get(0);
    }

    @Override
    public Steps cancel(Selection waiting) {
        return discard(waiting);
    }

    @Override
    public void wakeRelays() {
        // They poll this store, and never sleep.
    }

    @Override
    public List<Admin.Finding> doctor() {
        return new TableDoctor(sql, sql.check()).examine();
    }

    // The row keeps only its last failure.
    private static Found found(ResultSet row) throws SQLException {
        StoredMessage message = stored(row);
        String error = message.error();
        boolean ended = message.finishedAt() != null;
        boolean lastFailed =
                message.status() == StoredMessage.State.FAILED || message.status() == StoredMessage.State.PENDING;
        int attempt = message.attempts() - (lastFailed ? 0 : 1);
        List<StoredMessage.Failure> failures = error == null
                ? List.of()
                : List.of(new StoredMessage.Failure(
                        Sql.instant(row, "tried_at"), attempt, message.lastStatusCode(), error));
        return new Found(message, Rows.message(row, !ended), failures, null, !ended && attempt > 0, null, false);
    }

    static StoredMessage stored(ResultSet row) throws SQLException {
        String status = row.getString("status");
        return new StoredMessage(
                row.getObject("id", UUID.class),
                queue(row),
                null,
                row.getInt("priority"),
                Stream.of(StoredMessage.State.values())
                        .filter(state -> state.toString().equals(status))
                        .findAny()
                        .orElseThrow(() -> new AfterwordException("The row has the status "
                                + Texts.quote(String.valueOf(status)) + ", which Afterword leaves alone")),
                row.getInt("attempts"),
                Rows.createdAt(row),
                Sql.instantOrNull(row, "finished_at"),
                row.getObject("status_code", Integer.class),
                row.getString("error"),
                null,
                null,
                false,
                0,
                row.getString("own_id"));
    }

    private static String queue(ResultSet row) throws SQLException {
        return Objects.requireNonNullElse(row.getString("queue"), "");
    }
}
