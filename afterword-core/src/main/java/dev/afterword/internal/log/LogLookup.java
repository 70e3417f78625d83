package dev.afterword.internal.log;

import dev.afterword.Message;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.admin.StoredMessage.State;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.StoreAdmin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds messages in the log by id or by key, and lists its dead letters. Each of these goes through an index. */
record LogLookup(AdminSql sql) {
    /** The columns that {@link #summary} reads, from a row {@code s} of the view {@code stored}. */
    static final String SUMMARY = """
            select s.id, coalesce(s.queue, '') as queue, s.key, s.priority, s.status, s.attempts, s.created_at,
                s.status_code, s.error, s.finished_at, s.topic, s.tenant,
                case when s.status = 'pending' and s.key is not null
                    then (select dead_at is not null from afterword.parked_head(s.queue, s.key)) end as held,
                case when s.status = 'failed' and s.key_partition is not null
                    then afterword.held_behind(s.queue, s.key) end as holds
            """;

    private static final String BY_ID = SUMMARY + """
            , s.seq, s.ready_at, s.retrying, s.replayed, s.key_partition from afterword.stored s where s.id = ?::uuid
            order by s.queue
            """;
    private static final String CONTENT = "select * from afterword.retained where id = ?::uuid";
    // With a plain = the planner drops the key from the order, and may walk the whole log backwards.
    private static final String BY_KEY = SUMMARY + """
            from (select seq from afterword.retained where key between ? and ? order by key desc, seq desc limit ?) newest,
                lateral (select * from afterword.stored where seq = newest.seq offset 0) s
            order by abs(s.seq) desc, s.queue limit ?
            """;
    // The head of the key's own lane if it is parked, and else its first message in its partition or not yet sealed.
    private static final String FIRST_OF_KEY = SUMMARY + """
            from (values (?::text collate "C", ?::text collate "C")) as wanted (queue, key),
                lateral (select coalesce(
                    (select lower(seqs) from afterword.parked_head(wanted.queue, wanted.key)),
                    (select m.seq from (select afterword.unparked_of_key(wanted.queue, wanted.key) as seq limit 1000) candidate,
                        lateral (select * from afterword.stored where seq = candidate.seq offset 0) m
                     where m.queue = wanted.queue order by m.position, m.seq limit 1)) as seq offset 0) first,
                lateral (select * from afterword.stored where seq = first.seq offset 0) s
            where s.queue = wanted.queue
            """;
    private static final String FAILURES = """
            select * from (
                select * from afterword.failure where seq = ? and coalesce(queue = ?, true) order by failed_at desc limit 1000
            ) newest order by failed_at
            """;
    private static final String DEAD = SUMMARY + """
            , s.batch from (
                select m.id, b.queue, m.key, b.priority, 'failed' as status, b.attempts, m.created_at, b.status_code,
                    b.error, b.dead_at as finished_at, m.topic, m.tenant, b.key_partition, b.id as batch
                from (select * from afterword.batch b
                      where :filter and (b.dead_at, b.id) < (coalesce(?::timestamptz, 'infinity'), ?::uuid)
                      order by b.dead_at desc, b.id desc limit ?) b,
                    lateral (select * from afterword.log_row(lower(b.seqs)) offset 0) m) s
            order by s.finished_at desc, s.batch desc
            """;
    private static final String CAUSES = """
            select causes.*, (
                select error from afterword.batch
                where queue = causes.queue and cause = causes.cause and dead_at = causes.last limit 1) as example
            from (select queue, cause, count(*), min(dead_at) as first, max(dead_at) as last
                  from afterword.batch b where :filter group by 1, 2 order by 3 desc, 1, 2 limit ?) causes
            order by count desc, queue, cause
            """;

    /** A message in one of its queues. */
    private record Fate(
            long seq,
            StoredMessage message,
            @Nullable Instant readyAt,
            boolean retrying,
            boolean replayed,
            boolean inLane) {}

    List<StoreAdmin.Listed> dead(Selection selection, StoreAdmin.@Nullable Position after, int limit) {
        Instant before = after == null ? null : after.at();
        Filter filter = LogFilters.dead(selection).and("b.dead_at <= ?", before);
        return sql.query(
                DEAD,
                row -> new StoreAdmin.Listed(
                        summary(row),
                        new StoreAdmin.Position(Sql.instant(row, "finished_at"), row.getObject("batch", UUID.class))),
                filter,
                before,
                after == null ? new UUID(0, 0) : after.tie(),
                limit);
    }

    List<StoredMessage.Cause> causes(Selection selection, int limit) {
        return sql.query(
                CAUSES,
                row -> new StoredMessage.Cause(
                        row.getString("queue"),
                        row.getString("cause"),
                        row.getLong("count"),
                        Sql.instant(row, "first"),
                        Sql.instant(row, "last"),
                        row.getString("example")),
                LogFilters.dead(selection),
                limit);
    }

    List<StoredMessage> withKey(String key, int limit) {
        return sql.query(BY_KEY, LogLookup::summary, key, key, limit, limit);
    }

    // The payload is read once, however many subscribers there are.
    List<StoreAdmin.Found> find(UUID id) {
        List<Fate> fates = sql.query(
                BY_ID,
                row -> new Fate(
                        row.getLong("seq"),
                        summary(row),
                        Sql.instantOrNull(row, "ready_at"),
                        row.getBoolean("retrying"),
                        row.getBoolean("replayed"),
                        row.getObject("key_partition") != null),
                id);
        return sql.query(CONTENT, row -> content(row, 0, false), id).stream()
                .limit(1)
                .flatMap(content -> fates.stream().map(fate -> found(fate, content)))
                .toList();
    }

    private StoreAdmin.Found found(Fate fate, Message<byte[]> row) {
        StoredMessage message = fate.message;
        var content = new Message<>(
                row.id(),
                message.queue(),
                row.key(),
                row.priority(),
                row.payload(),
                row.contentType(),
                row.headers(),
                row.stagedAt(),
                message.attempts(),
                fate.replayed,
                row.topic(),
                row.tenant());
        return new StoreAdmin.Found(
                message,
                content,
                failures(fate.seq, message.queue()),
                fate.readyAt,
                fate.retrying,
                ahead(message),
                fate.inLane && message.status() == State.FAILED);
    }

    private List<StoredMessage.Failure> failures(long seq, String queue) {
        return sql.query(
                FAILURES,
                row -> new StoredMessage.Failure(
                        Sql.instant(row, "failed_at"),
                        row.getInt("attempt"),
                        row.getObject("status_code", Integer.class),
                        row.getString("error")),
                seq,
                queue);
    }

    private @Nullable StoredMessage ahead(StoredMessage message) {
        if (message.key() == null || (message.status() != State.PENDING && message.status() != State.PROCESSING)) {
            return null;
        }
        return sql.query(FIRST_OF_KEY, LogLookup::summary, message.queue(), message.key()).stream()
                .filter(first -> !first.id().equals(message.id()))
                .findFirst()
                .orElse(null);
    }

    /** Reads a row of the log. A published message's row names no queue, so its queue is empty here. */
    static Message<byte[]> content(ResultSet row, int attempt, boolean replayed) throws SQLException {
        return new Message<>(
                row.getObject("id", UUID.class),
                Objects.requireNonNullElse(row.getString("queue"), ""),
                row.getString("key"),
                row.getInt("priority"),
                row.getBytes("payload"),
                Objects.requireNonNullElse(row.getString("content_type"), Message.JSON),
                Json.toHeaders(row.getString("headers")),
                Sql.instant(row, "created_at"),
                attempt,
                replayed,
                row.getString("topic"),
                row.getString("tenant"));
    }

    static StoredMessage summary(ResultSet row) throws SQLException {
        return new StoredMessage(
                row.getObject("id", UUID.class),
                row.getString("queue"),
                row.getString("key"),
                row.getInt("priority"),
                State.valueOf(row.getString("status").toUpperCase(Locale.ROOT)),
                row.getInt("attempts"),
                Sql.instant(row, "created_at"),
                Sql.instantOrNull(row, "finished_at"),
                row.getObject("status_code", Integer.class),
                row.getString("error"),
                row.getString("topic"),
                row.getString("tenant"),
                row.getBoolean("held"),
                row.getLong("holds"),
                null);
    }
}
