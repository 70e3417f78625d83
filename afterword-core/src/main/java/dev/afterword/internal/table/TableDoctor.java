package dev.afterword.internal.table;

import dev.afterword.admin.Admin.Finding;
import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Checks the rights on the user's table, and its indexes. */
final class TableDoctor {
    private static final String LACKING = """
            select privilege, quote_ident(current_user)
            from unnest(array['select', 'insert', 'update', 'delete']) privilege
            where not has_table_privilege(?::oid, privilege)
            """;
    private static final String INDEXES = """
            select array_to_string(array(
                    select pg_get_indexdef(indexrelid, n, true) from generate_series(1, indnkeyatts) n), ', '),
                coalesce(pg_get_expr(indpred, indrelid), '')
            from pg_index where indrelid = ?::oid and indisvalid
            """;
    private static final String USUAL = "status, priority, created_at";
    private static final String BETTER = """
            create index concurrently on %1$s (status, priority desc, created_at, queue) where status <> 'completed'; \
            create index concurrently on %1$s ((%2$s)) where status = 'completed';\
            """;

    private record Index(String columns, String predicate) {}

    private TableDoctor() {}

    static List<Finding> examine(Connection connection, Relation table) throws SQLException {
        List<Index> indexes =
                Sql.query(connection, INDEXES, row -> new Index(row.getString(1), row.getString(2)), table.oid());
        return List.of(rights(connection, table), primaryKey(indexes, table), claiming(indexes, table));
    }

    private static Finding rights(Connection connection, Relation table) throws SQLException {
        var lacking = Sql.query(connection, LACKING, row -> Map.entry(row.getString(1), row.getString(2)), table.oid());
        if (lacking.isEmpty()) {
            return Finding.ok("rights", "This role may read and change " + table.name());
        }
        String rights = lacking.stream().map(Map.Entry::getKey).collect(Collectors.joining(", "));
        boolean canRelay = !rights.contains("select") && !rights.contains("update");
        return new Finding(
                canRelay ? Finding.Level.WARNING : Finding.Level.PROBLEM,
                "rights",
                "This role lacks " + rights + " on " + table.name(),
                "grant " + rights + " on " + table.name() + " to "
                        + lacking.get(0).getValue() + ";");
    }

    private static Finding primaryKey(List<Index> indexes, Relation table) {
        return indexes.stream().anyMatch(index -> (index.columns + ",").startsWith("id,") && index.predicate.isEmpty())
                ? Finding.ok("primary key", "Rows are found by id")
                : Finding.problem(
                        "primary key",
                        "No index of " + table.name() + " starts with id, so every write of the relay reads all rows",
                        "alter table " + table.name() + " add primary key (id);");
    }

    private static Finding claiming(List<Index> indexes, Relation table) {
        List<Index> usable = indexes.stream()
                .filter(index -> index.columns.startsWith(USUAL))
                .toList();
        if (usable.stream().anyMatch(index -> index.columns.startsWith(USUAL + ", queue"))) {
            return Finding.ok("index", "Claims have the best index");
        }
        return Finding.warning(
                "index",
                usable.isEmpty()
                        ? "No index of " + table.name() + " starts with (" + USUAL + "), so polls may read all rows"
                        : "The index on (" + USUAL + ") serves claims. With these two in its place, they would pass"
                                + " other queues' rows faster, and status and prune would not read all sent rows",
                BETTER.formatted(table.name(), TableFilters.SENT_AT));
    }
}
