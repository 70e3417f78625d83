package dev.afterword.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.admin.Search;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Filter;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.SearchText;
import dev.afterword.internal.store.StoreAdmin.Position;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Searches the user's table. Nothing says that it has an index by time, so each page is one pass over all of it. */
record TableSearch(TableSql sql) {
    // A column without a zone may hold a time that seems to lie ahead. As it is, it at least never moves.
    private static final String TIME = "coalesce({created_at}, 'epoch')::timestamptz";
    private static final String MATCHES = """
            select {message id} as id, {queue} as queue, {priority} as priority, {attempts} as attempts,
                {created_at} as created_at, %1$s, %2$s as sorted_at,
                left(coalesce({payload}::text, 'null'), %3$s) as preview
            from {table}
            where :filter and {status} in ({pending}, {processing}, {completed}, {failed})
                and %2$s <= ?::timestamptz and (%2$s, {message id}) < (?::timestamptz, ?::uuid)
            order by %2$s desc, 1 desc limit ?
            """.formatted(TableAdmin.STORED, TIME, SearchText.PREVIEW_BYTES);
    private static final String HOLDS = "strpos(lower(%s collate \"C\"), lower(?::text collate \"C\")) > 0";

    Search.Page search(Search search, @Nullable String after, int limit) {
        TableFilters.refuseTenant(search.tenant());
        Position from = after == null ? null : Position.parse(after);
        String at = from == null ? "infinity" : from.at().toString();
        List<Map.Entry<Position, Search.Match>> rows = sql.query(
                MATCHES,
                row -> Map.entry(
                        new Position(Sql.instant(row, "sorted_at"), row.getObject("id", UUID.class)),
                        SearchText.match(
                                TableAdmin.stored(row), row.getString("preview").getBytes(UTF_8))),
                filter(search),
                at,
                at,
                from == null ? new UUID(-1, -1) : from.tie(),
                limit + 1);
        List<Search.Match> matches =
                rows.stream().limit(limit).map(Map.Entry::getValue).toList();
        if (rows.size() <= limit) {
            return new Search.Page(matches, null, null);
        }
        Position last = rows.get(limit - 1).getKey();
        return new Search.Page(matches, last.at(), last.toString());
    }

    private static Filter filter(Search search) {
        Filter filter = search.text() == null ? Filter.where("true") : holding(new SearchText(search.text()));
        StoredMessage.State state = search.state();
        if (state != null) {
            String condition = switch (state) {
                case PENDING, PROCESSING, COMPLETED, FAILED -> "{status} = {" + state + "}";
                default -> "false";
            };
            filter = new Filter(filter.sql() + " and " + condition, filter.values());
        }
        return filter.and("{queue} = ?", search.queue()).and(TIME + " >= ?::timestamptz", search.since());
    }

    private static Filter holding(SearchText text) {
        // An id of the user's own, such as a number, is looked in whatever the length of the text.
        String fields = "concat_ws(chr(31), {payload}::text, {row id}" + (text.mayBeInId() ? ", {message id})" : ")");
        List<String> spellings = text.spellings();
        return new Filter(
                spellings.stream()
                        .map(spelling -> HOLDS.formatted(fields))
                        .collect(Collectors.joining(" or ", "(", ")")),
                List.copyOf(spellings));
    }
}
