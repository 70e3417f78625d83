package dev.afterword.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.admin.Search;
import dev.afterword.admin.StoredMessage.State;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.SearchText;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Searches the log by reading it backwards, one stretch of numbers at a time. It has no index of its own, so it costs
 * staging nothing. A row with a negative number is taken to be as old as the positive one.
 */
record LogSearch(AdminSql sql) {
    private static final long STRETCH = 65_536;
    /** Numbers follow the time of staging only roughly, so a search goes on this far past its {@code since}. */
    private static final Duration DISORDER = Duration.ofMinutes(1);

    private static final String NEWEST_BEFORE = """
            select abs(seq) as number, created_at from (
                (select seq, created_at from afterword.retained where seq > 0 and seq < ? order by seq desc limit 1)
                union all
                (select seq, created_at from afterword.retained where seq < 0 and seq > ? order by seq limit 1)) newest
            order by 1 desc limit 1
            """;
    private static final String MATCHES = """
            with found as materialized (
                select seq from (
                    select * from afterword.retained where seq between %4$s and %5$s
                    union all
                    select * from afterword.retained where seq between -%2$s and -%1$s) m
                where :filter)
            """ + LogLookup.SUMMARY + """
            , abs(s.seq) as number, substring(s.payload for %3$s) as preview
            from (select seq, abs(seq) as number from found order by 2 desc offset 0) found,
                lateral (select * from afterword.stored where seq = found.seq order by queue offset 0) s
            where coalesce(s.queue = ?, ?::boolean) and coalesce(s.status = ?, true)
            order by found.number desc fetch first (?::integer) rows with ties
            """;
    // Working out a row's state is far dearer than reading it. So the batches and receipts are asked first which rows
    // could have the wanted queue and state, and a stretch with none is not read at all.
    private static final String CANDIDATES = """
            select (seqs + afterword.numbers(null, 0))::text, coalesce(lower(seqs), 1), coalesce(upper(seqs) - 1, 0) from (
                select coalesce(range_agg(run), '{}') * afterword.numbers(%1$s, %2$s + 1) as seqs
                from (
                    select queue, seqs from afterword.batch where %3$s
                        and afterword.width(seqs) in (1, 16, 256, 8192) and lower(seqs) between afterword.block_start(%1$s) and %2$s
                    union all
                    select queue, seqs from afterword.receipt where %4$s
                        and afterword.width(seqs) in (1, 16, 256, 8192) and lower(seqs) between afterword.block_start(%1$s) and %2$s
                    union all
                    select null, afterword.only(seq) from afterword.withdrawal where seq between %1$s and %2$s
                    union all
                    select queue, int8multirange(seqs) from afterword.subscription where caught_up is not null and %5$s
                    union all
                    select null, seqs from afterword.unsealed_numbers where %5$s
                    offset 0) holder, unnest(seqs) run
                where coalesce(holder.queue = ?, true)) possible
            """;
    private static final String IN_FIELDS = """
            strpos(lower(concat_ws(chr(31), key, dedupe_key, replace_key, tenant, topic, headers%s) collate "C"),
                lower(?::text collate "C")) > 0
            """;
    private static final String IN_PAYLOAD = "position(?::bytea in payload) > 0";
    // The escape format leaves ASCII letters as they are, and unlike a conversion to text it accepts any bytes.
    private static final String IN_PAYLOAD_IN_ANY_CASE = """
            strpos(lower(encode(payload, 'escape') collate "C"), (select lower(encode(?::bytea, 'escape') collate "C"))) > 0
            """;

    /** A row of the log, by the size of its number. */
    private record Place(long number, Instant stagedAt) {}

    /** The numbers worth reading, or null for all, and the span of the positive ones. */
    private record Candidates(@Nullable String seqs, long first, long last) {}

    Search.Page search(Search search, @Nullable String after, int limit) {
        Place top = newestBefore(after == null ? Long.MAX_VALUE : number(after));
        if (top == null) {
            return new Search.Page(List.of(), null, null);
        }
        long bottom = Math.max(1, top.number - STRETCH);
        Candidates candidates = candidates(search, bottom, top.number);
        List<Map.Entry<Long, Search.Match>> matches = sql.query(
                MATCHES.formatted(bottom, top.number, SearchText.PREVIEW_BYTES, candidates.first, candidates.last),
                row -> Map.entry(
                        row.getLong("number"), SearchText.match(LogLookup.summary(row), row.getBytes("preview"))),
                filter(search, candidates),
                search.queue(),
                search.queue() == null,
                search.state() == null ? null : search.state().toString(),
                limit);
        long readDownTo = matches.size() < limit
                ? bottom
                : matches.get(matches.size() - 1).getKey();
        Place next = newestBefore(readDownTo);
        List<Search.Match> found = matches.stream().map(Map.Entry::getValue).toList();
        return next == null
                        || (search.since() != null
                                && next.stagedAt.plus(DISORDER).isBefore(search.since()))
                ? new Search.Page(found, null, null)
                : new Search.Page(found, next.stagedAt, Long.toString(readDownTo));
    }

    private @Nullable Place newestBefore(long number) {
        return sql
                .query(NEWEST_BEFORE, row -> new Place(row.getLong(1), Sql.instant(row, "created_at")), number, -number)
                .stream()
                .findFirst()
                .orElse(null);
    }

    private Candidates candidates(Search search, long bottom, long top) {
        if (search.queue() == null && search.state() == null) {
            return new Candidates(null, bottom, top);
        }
        return sql.query(
                        CANDIDATES.formatted(
                                bottom,
                                top,
                                inBatch(search.state()),
                                inReceipt(search.state()),
                                mayBeUnsealed(search.state())),
                        row -> new Candidates(row.getString(1), row.getLong(2), row.getLong(3)),
                        search.queue())
                .get(0);
    }

    private static Filter filter(Search search, Candidates candidates) {
        return (search.text() == null ? Filter.where("true") : holding(new SearchText(search.text())))
                .and("?::int8multirange @> seq", candidates.seqs)
                .and("coalesce(queue = ?, true)", search.queue())
                .and("tenant = ?", search.tenant())
                .and("created_at >= ?", search.since());
    }

    private static Filter holding(SearchText text) {
        var anyOf = new StringJoiner(" or ", "(", ")");
        var values = new ArrayList<Object>();
        for (String spelling : text.spellings()) {
            anyOf.add(IN_FIELDS.formatted(text.mayBeInId() ? ", id" : ""));
            anyOf.add(new SearchText(spelling).hasLetters() ? IN_PAYLOAD_IN_ANY_CASE : IN_PAYLOAD);
            values.add(spelling);
            values.add(spelling.getBytes(UTF_8));
        }
        return new Filter(anyOf.toString(), values);
    }

    private static boolean mayBeUnsealed(@Nullable State state) {
        return state == null || state == State.PENDING || state == State.UNROUTED;
    }

    private static String inBatch(@Nullable State state) {
        return state == null
                ? "true"
                : switch (state) {
                    case PENDING -> "dead_at is null";
                    case PROCESSING -> "token is not null";
                    case FAILED -> "(dead_at is null) is false";
                    default -> "false";
                };
    }

    private static String inReceipt(@Nullable State state) {
        return state == null
                ? "true"
                : switch (state) {
                    case COMPLETED -> "not discarded and queue <> ''";
                    case DISCARDED -> "discarded and not cancelled";
                    case CANCELLED -> "cancelled";
                    case UNROUTED -> "queue || '' = ''";
                    default -> "false";
                };
    }

    private static long number(String after) {
        if (!after.matches("\\d{1,18}")) {
            throw new IllegalArgumentException(Texts.quote(after) + " is not the `next` of a page");
        }
        return Long.parseLong(after);
    }
}
