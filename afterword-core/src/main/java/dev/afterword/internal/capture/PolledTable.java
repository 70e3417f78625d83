package dev.afterword.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Relation;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The statements that poll one table: they find its unsent rows in order, lock them, and mark them.
 *
 * @param unsent the condition on an unsent row
 * @param indexNeeded the statement that makes an index for {@code lock}, unless there is one
 */
record PolledTable(
        Relation table,
        Mapping mapping,
        String unsent,
        String lock,
        String mark,
        @Nullable String indexNeeded) {

    /** The unsent rows swing between none and millions faster than statistics follow, so no plan may rest on those. */
    static final String SETTINGS = """
            set local enable_seqscan = off; set local enable_bitmapscan = off; set local enable_sort = off;
            set local enable_hashjoin = off; set local enable_mergejoin = off; set local timezone = 'UTC';
            set local jit = off; set local lock_timeout = '10s';
            """;

    // A plain SKIP LOCKED would let a key's later rows pass a locked one. So the rows are listed first and then tried
    // one
    // by one, which shows those that were skipped. A materialized query runs only as far as it is read, so the limit on
    // bytes ends the scan. The coalesce() keeps the planner from searching an index for a row whose address is known.
    private static final String LOCK = """
            with waiting as materialized (
                select *, row_number() over so_far as n, sum(size) over so_far as bytes from (
                    select t.tableoid as part, t.ctid as address, %3$s as key, %4$s as size from %1$s t
                    where %2$s and (%3$s = any (?::text[])) is not true %5$s limit %6$s) oldest
                window so_far as (rows unbounded preceding))
            select w.part::bigint, w.key, w.bytes, (
                select t.ctid::text from %1$s t where t.ctid = w.address and t.tableoid = w.part and coalesce(%2$s, false)
                for update skip locked)
            from waiting w limit (select n from waiting where bytes >= %7$s limit 1)
            """;
    private static final String TAKEN = """
             unnest(?::bigint[], ?::tid[]) with ordinality as taken (afterword_part, afterword_address, afterword_n)
            where t.ctid = afterword_address and t.tableoid = afterword_part::oid returning afterword_n,\s""";
    private static final Pattern SLOW_PLAN = Pattern.compile("Sort$|Seq Scan|Filter:");
    private static final Pattern CREATION_TIME =
            Pattern.compile("creat|occur|insert|raised|emitted|recorded|publicationdate|^(timestamp|time|ts)$");

    /** Throws, naming the cause, unless this table can be polled with this mark. It needs an open transaction. */
    static PolledTable of(Connection tx, Capture capture, Capture.Mark mark, Relation table) throws SQLException {
        table.checkNoRowIsHidden();
        if (!table.logged()) {
            throw refusal(table, "it or a partition is unlogged, so a crash would lose its rows");
        }
        var mapping = new Mapping(capture, tx.getCatalog(), table);
        MappedColumns columns = mapping.columns();
        Column marked = mark.column() == null ? null : column(table, "mark", mark.column());
        String unsent = marked == null ? "true" : unsent(tx, table, marked, mark);
        Column order = capture.orderColumn() != null
                ? column(table, "order", capture.orderColumn())
                : defaultOrder(table, columns.id, marked).orElse(null);

        String index = indexNeeded(tx, table, unsent, order != null ? order : marked, order != null);
        String change = marked == null
                ? "delete from " + table.name() + " t using" + TAKEN + "false"
                : "update " + table.name() + " t set " + marked.quoted() + " = " + sent(marked, mark) + " from" + TAKEN
                        + unsent;
        String lock = lock(table, columns, unsent, orderBy(order, index == null, columns.key != null));
        return new PolledTable(table, mapping, unsent, lock, change + ", " + columns.selectList(), index);
    }

    private static String lock(Relation table, MappedColumns columns, String unsent, String orderBy) {
        String payload = MappedColumns.isLargeObject(columns.payload)
                ? columns.select(columns.payload)
                : "t." + columns.payload.quoted();
        String key = columns.key == null ? "null::text" : columns.select(columns.key);
        return LOCK.formatted(
                table.name(), unsent, key, Column.sizeOf(payload), orderBy, Appender.MOST_ROWS, Appender.MOST_BYTES);
    }

    // An index keeps equal values in the order of their rows' addresses, and a sort must be told to.
    private static String orderBy(@Nullable Column order, boolean indexed, boolean keyed) {
        if (order == null) {
            return keyed ? "order by age(t.xmin) desc, t.ctid" : "";
        }
        return "order by t." + order.quoted() + (indexed ? "" : ", t.ctid");
    }

    // The planner knows best whether some index serves, so it is asked.
    private static @Nullable String indexNeeded(
            Connection tx, Relation table, String unsent, @Nullable Column column, boolean ordered)
            throws SQLException {
        if (column == null) {
            return null;
        }
        String query = "select from " + table.name() + " t where " + unsent
                + (ordered ? " order by t." + column.quoted() : "");
        List<String> plan =
                Sql.query(tx, SETTINGS + "explain (costs off) " + query + " limit 1", row -> row.getString(1));
        if (plan.stream().noneMatch(line -> SLOW_PLAN.matcher(line).find())) {
            return null;
        }
        // PostgreSQL cannot index a partitioned table concurrently.
        return "create index " + (plan.toString().contains("Append") ? "" : "concurrently ") + "on " + table.name()
                + " (" + column.quoted() + ")" + (unsent.equals("true") ? "" : " where " + unsent) + ";";
    }

    /** The column that best tells in which order rows were inserted. A sequence is exact, and a time is not. */
    static Optional<Column> defaultOrder(Relation table, @Nullable Column id, @Nullable Column marked) {
        List<Column> columns = List.copyOf(table.columns().values());
        return columns.stream()
                .filter(Column::numbered)
                .findFirst()
                .or(() -> columns.stream()
                        .filter(column -> column.isOneOf(Column.TIME) && !column.equals(marked))
                        .filter(column -> CREATION_TIME
                                .matcher(Column.plain(column.name()))
                                .find())
                        .findFirst())
                .or(() -> Optional.ofNullable(id).filter(column -> column.isOneOf(Column.INTEGER)));
    }

    private static String unsent(Connection tx, Relation table, Column column, Capture.Mark mark) throws SQLException {
        String name = column.quoted();
        if (mark.unsent() != null) {
            for (String word : List.of(mark.unsent(), requireNonNull(mark.sent()))) {
                if (!column.canHold(tx, word)) {
                    throw refusal(
                            table, "the mark " + name + " cannot hold " + Texts.quote(word) + column.knownWords());
                }
            }
            String equal = name + " = " + Column.literal(mark.unsent());
            return column.notNull() || column.defaultValue() != null
                    ? equal
                    : "(" + equal + " or " + name + " is null)";
        } else if (column.type().equals("bool")) {
            return column.notNull() ? "not " + name : name + " is not true";
        } else if (!column.isOneOf(Column.TIME)) {
            throw refusal(
                    table,
                    "the mark " + name + " is neither a timestamp nor a boolean, so give its words for"
                            + " `unsent` and `sent`" + column.knownWords());
        } else if (column.notNull() || column.defaultValue() != null) {
            throw refusal(table, "the mark " + name + " is set in every new row, so no row would be unsent");
        }
        return name + " is null";
    }

    private static String sent(Column column, Capture.Mark mark) {
        return mark.sent() != null ? Column.literal(mark.sent()) : column.type().equals("bool") ? "true" : "now()";
    }

    private static Column column(Relation table, String purpose, String name) {
        return table.column(name)
                .orElseThrow(() -> refusal(
                        table,
                        "it has no column " + Texts.quote(name) + " for the " + purpose
                                + Relation.nearest(
                                        name, List.copyOf(table.columns().values()))));
    }

    static AfterwordException refusal(Relation table, String cause) {
        return new AfterwordException("Cannot poll " + table.name() + ": " + cause);
    }
}
