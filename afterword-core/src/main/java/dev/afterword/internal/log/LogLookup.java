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
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds messages in the log. */
record LogLookup(AdminSql sql) {
    private static final String SUMMARY = """
            select s.id, s.queue, s.key, s.priority, s.status, s.attempts, s.created_at, s.status_code, s.error,
                case when s.status in ('completed', 'discarded')
                    then (select settled_at from afterword.receipts_holding(s.seq)) else s.dead_at end as finished_at
            """;
    private static final String BY_ID = SUMMARY + """
            , s.seq, s.content_type, s.headers, s.payload, s.ready_at, s.retrying, s.replayed, s.key_partition, s.position
            from afterword.stored s where s.id = ?
            """;
    // With a plain = the planner drops the key from the order, and may walk the whole log backwards.
    private static final String BY_KEY = SUMMARY + """
            from (select seq from afterword.retained where key between ? and ? order by key desc, seq desc limit ?) newest,
                lateral (select * from afterword.stored where seq = newest.seq offset 0) s
            order by s.seq desc
            """;
    // The head of the key's own lane if it is parked, and else its first message in the slot or not yet sealed.
    private static final String FIRST_OF_KEY = SUMMARY + """
            from (values (?::text collate "C", ?::text collate "C")) as wanted (queue, key),
                lateral (select coalesce(
                    (select lower(seqs) from afterword.parked_head(wanted.queue, wanted.key)),
                    (select m.seq from (
                        select seq from afterword.retained
                        where key = wanted.key and queue = wanted.queue and seq >= (
                            select least(min(lower(seqs)), (select min(lower(seqs)) from afterword.gap),
                                (select high + 1 from afterword.sealed_up_to()))
                            from afterword.batch where queue = wanted.queue and key_partition = afterword.key_partition_of(wanted.key) and key = '')
                        order by seq limit 1000) candidate,
                        lateral (select * from afterword.stored where seq = candidate.seq offset 0) m
                     where m.status in ('pending', 'processing') order by m.position, m.seq limit 1)) as seq) first,
                lateral (select * from afterword.stored where seq = first.seq offset 0) s
            """;
    private static final String FAILURES = """
            select * from (select * from afterword.failure where seq = ? order by failed_at desc limit 1000) newest
            order by failed_at
            """;
    private static final String DEAD = """
            select m.id, p.queue, m.key, p.priority, 'failed' as status, p.attempts, m.created_at, p.status_code, p.error,
                p.dead_at as finished_at, p.id as parcel
            from (select * from afterword.batch p where :filter and (p.dead_at, p.id) < (coalesce(?::timestamptz, 'infinity'), ?::uuid)
                  order by p.dead_at desc, p.id desc limit ?) p,
                lateral (select id, key, created_at from afterword.retained where seq = lower(p.seqs) offset 0) m
            order by p.dead_at desc, p.id desc
            """;
    private static final String CAUSES = """
            select causes.*, (
                select error from afterword.batch
                where queue = causes.queue and cause = causes.cause and dead_at = causes.last limit 1) as example
            from (select queue, cause, count(*), min(dead_at) as first, max(dead_at) as last
                  from afterword.batch p where :filter group by 1, 2 order by 3 desc, 1, 2 limit ?) causes
            order by count desc, queue, cause
            """;

    List<StoreAdmin.Listed> dead(Selection selection, StoreAdmin.@Nullable Position after, int limit) {
        Instant before = after == null ? null : after.at();
        Filter filter = LogFilters.dead(selection).and("p.dead_at <= ?", before);
        return sql.query(
                DEAD,
                row -> new StoreAdmin.Listed(
                        summary(row),
                        new StoreAdmin.Position(Sql.instant(row, "finished_at"), row.getObject("parcel", UUID.class))),
                filter,
                before,
                after == null ? new UUID(0, 0) : after.tie(),
                limit);
    }

    List<StoredMessage.Cause> causes(Selection selection, int limit) {
        Filter filter = LogFilters.dead(selection);
        return sql.query(
                CAUSES,
                row -> new StoredMessage.Cause(
                        row.getString("queue"),
                        row.getString("cause"),
                        row.getLong("count"),
                        Sql.instant(row, "first"),
                        Sql.instant(row, "last"),
                        row.getString("example")),
                filter,
                limit);
    }

    List<StoredMessage> withKey(String key, int limit) {
        return sql.query(BY_KEY, LogLookup::summary, key, key, limit);
    }

    private record Row(
            long seq,
            StoredMessage message,
            Message<byte[]> content,
            @Nullable Instant readyAt,
            boolean retrying,
            boolean inLane) {}

    Optional<StoreAdmin.Found> find(UUID id) {
        return sql
                .query(
                        BY_ID,
                        row -> new Row(
                                row.getLong("seq"),
                                summary(row),
                                content(row, row.getInt("attempts"), row.getBoolean("replayed")),
                                Sql.instantOrNull(row, "ready_at"),
                                row.getBoolean("retrying"),
                                row.getObject("key_partition") != null),
                        id)
                .stream()
                .findFirst()
                .map(row -> new StoreAdmin.Found(
                        row.message,
                        row.content,
                        failures(row.seq),
                        row.readyAt,
                        row.retrying,
                        ahead(row.message),
                        row.inLane && row.message.status() == State.FAILED));
    }

    private List<StoredMessage.Failure> failures(long seq) {
        return sql.query(
                FAILURES,
                row -> new StoredMessage.Failure(
                        Sql.instant(row, "failed_at"),
                        row.getInt("attempt"),
                        row.getObject("status_code", Integer.class),
                        row.getString("error")),
                seq);
    }

    private @Nullable StoredMessage ahead(StoredMessage message) {
        if (message.key() == null || message.finishedAt() != null) {
            return null;
        }
        return sql.query(FIRST_OF_KEY, LogLookup::summary, message.queue(), message.key()).stream()
                .filter(first -> !first.id().equals(message.id()))
                .findFirst()
                .orElse(null);
    }

    /** Reads a row of the log. */
    static Message<byte[]> content(ResultSet row, int attempt, boolean replayed) throws SQLException {
        return new Message<>(
                row.getObject("id", UUID.class),
                row.getString("queue"),
                row.getString("key"),
                row.getInt("priority"),
                row.getBytes("payload"),
                Objects.requireNonNullElse(row.getString("content_type"), Message.JSON),
                Json.toHeaders(row.getString("headers")),
                Sql.instant(row, "created_at"),
                attempt,
                replayed);
    }

    private static StoredMessage summary(ResultSet row) throws SQLException {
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
                row.getString("error"));
    }
}
