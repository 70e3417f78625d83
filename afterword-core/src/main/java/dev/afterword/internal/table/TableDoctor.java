package dev.afterword.internal.table;

import dev.afterword.admin.Admin.Finding;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The checks that {@code doctor} makes on the user's table: rights, indexes, and rows that no relay would take. */
record TableDoctor(TableSql sql, Layout layout) {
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
    private static final String OTHER_STATUSES = StoreAdmin.WITHOUT_LONG_WAITS + """
            select {status}::text, count(*) from {table}
            where {status} not in ({pending}, {processing}, {completed}, {failed}) group by 1 order by 2 desc limit 5
            """;
    private static final String BETTER_INDEXES = """
            create index concurrently on %1$s (%2$s, %3$s desc, %4$s) where %2$s <> %6$s; \
            create index concurrently on %1$s ((coalesce(%5$s))) where %2$s = %6$s;\
            """;

    private record Index(String columns, String predicate) {}

    List<Finding> examine() {
        List<Index> indexes = sql.query(
                INDEXES,
                row -> new Index(row.getString(1), row.getString(2)),
                layout.table().oid());
        var findings = new ArrayList<>(List.of(rights(), primaryKey(indexes), claiming(indexes)));
        if (findings.get(0).level() != Finding.Level.PROBLEM) {
            otherStatuses().ifPresent(findings::add);
            findings.add(new TableTrial(sql).run());
        }
        if (!layout.table().logged()) {
            findings.add(Finding.problem(
                    "durability",
                    table() + " or a partition of it is unlogged, so a crash or a failover loses its rows",
                    "Run `alter table … set logged` on it."));
        }
        if (layout.column("created_at").lacksZone()) {
            zoneOfDefault().ifPresent(findings::add);
        }
        return findings;
    }

    private Finding rights() {
        var lacking = sql.query(
                LACKING,
                row -> Map.entry(row.getString(1), row.getString(2)),
                layout.table().oid());
        if (lacking.isEmpty()) {
            return Finding.ok("rights", "This role may read and change " + table());
        }
        String rights = lacking.stream().map(Map.Entry::getKey).collect(Collectors.joining(", "));
        boolean canRelay = !rights.contains("select") && !rights.contains("update");
        return new Finding(
                canRelay ? Finding.Level.WARNING : Finding.Level.PROBLEM,
                "rights",
                "This role lacks " + rights + " on " + table(),
                "grant " + rights + " on " + table() + " to " + lacking.get(0).getValue() + ";");
    }

    private Finding primaryKey(List<Index> indexes) {
        String id = names("id");
        return indexes.stream()
                        .anyMatch(index -> (index.columns + ",").startsWith(id + ",") && index.predicate.isEmpty())
                ? Finding.ok("primary key", "Rows are found by id")
                : Finding.problem(
                        "primary key",
                        "No index of " + table() + " starts with " + id
                                + ", so every write of the relay reads all rows",
                        "alter table " + table() + " add primary key (" + id + ");");
    }

    private Finding claiming(List<Index> indexes) {
        String usual = names("status", "priority", "created_at");
        List<Index> usable = indexes.stream()
                .filter(index -> index.columns.startsWith(usual))
                .toList();
        if (usable.stream().anyMatch(index -> index.columns.startsWith(usual + ", " + names("queue")))) {
            return Finding.ok("index", "Claims have the best index");
        }
        return Finding.warning(
                "index",
                usable.isEmpty()
                        ? "No index of " + table() + " starts with (" + usual + "), so polls may read all rows"
                        : "The index on (" + usual + ") serves claims. With these two in its place, they would pass"
                                + " other queues' rows faster, and status and prune would not read all sent rows",
                BETTER_INDEXES.formatted(
                        table(),
                        names("status"),
                        names("priority"),
                        names("created_at", "queue"),
                        names("dispatched_at", "created_at"),
                        Column.literal(Objects.requireNonNull(layout.statuses().get("completed")))));
    }

    // A status such as "cancelled" may be meant to stay. One that differs from ours only in case cannot be.
    private Optional<Finding> otherStatuses() {
        var others = sql.query(OTHER_STATUSES, row -> Map.entry(row.getString(1), row.getLong(2)));
        boolean misspelt =
                others.stream().anyMatch(other -> other.getKey().strip().equalsIgnoreCase("pending"));
        String list = others.stream()
                .map(other -> Texts.quote(other.getKey()) + " (" + other.getValue() + ")")
                .collect(Collectors.joining(", "));
        return Optional.of(new Finding(
                        misspelt ? Finding.Level.PROBLEM : Finding.Level.WARNING,
                        "statuses",
                        "No relay takes the rows of " + table() + " with the status " + list,
                        "If they should be sent, give your word for pending in the setting `statuses`."))
                .filter(finding -> !others.isEmpty());
    }

    // The driver replaces the server's zone with the JVM's, so the zone that other programs write in is unknown here.
    private Optional<Finding> zoneOfDefault() {
        return Optional.ofNullable(layout.column("created_at").defaultValue())
                .filter(value -> !value.toUpperCase(Locale.ROOT).contains("'UTC'"))
                .map(value -> new Finding(
                        Finding.Level.WARNING,
                        "time zone",
                        "The default of " + names("created_at") + " writes the session's zone. West of UTC, its rows"
                                + " are sent on time but show too much lag",
                        "alter table " + table() + " alter " + names("created_at")
                                + " set default (now() at time zone 'UTC');"));
    }

    private String table() {
        return layout.table().name();
    }

    private String names(String... columns) {
        return Stream.of(columns).map(name -> layout.column(name).quoted()).collect(Collectors.joining(", "));
    }
}
