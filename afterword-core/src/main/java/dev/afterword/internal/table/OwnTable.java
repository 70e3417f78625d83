package dev.afterword.internal.table;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The user's table, looked up on first use. SQL is written against {@code {table}}, and {@code {row}} of type
 * {@code {row type}} for the quickest way to name a row; these are replaced here.
 */
final class OwnTable {
    /**
     * Opens a script of the relay. The statuses swing between empty and huge faster than statistics follow, so no
     * plan may rest on them.
     */
    static final String BEGIN = """
            begin isolation level read committed;
            set local enable_seqscan = off; set local enable_bitmapscan = off; set local enable_sort = off;
            set local jit = off; set local plan_cache_mode = force_generic_plan; set local work_mem = '32MB';
            """;

    private final TableName name;
    private final Map<String, String> statements = new ConcurrentHashMap<>();
    private volatile @Nullable Relation relation;

    OwnTable(TableName name) {
        this.name = name;
    }

    /** Reads the catalog anew, and throws unless the table is fit for use. */
    Relation check(Connection connection) throws SQLException {
        Relation found = Relation.find(connection, name);
        Layout.check(found);
        if (!found.equals(relation)) {
            relation = found;
            statements.clear();
        }
        return found;
    }

    /** Its full name, once it has been looked up. */
    String name() {
        Relation known = relation;
        return known == null ? name.toString() : known.name();
    }

    /** Whether {@code {row}} is the {@code ctid}. */
    boolean addressable() {
        Relation known = relation;
        return known != null && known.addressable();
    }

    String sql(Connection connection, String template) throws SQLException {
        if (relation == null) {
            check(connection);
        }
        return statements.computeIfAbsent(
                template,
                key -> key.replace("{row}", addressable() ? "ctid" : "id")
                        .replace("{row type}", addressable() ? "tid" : "uuid")
                        .replace("{table}", name()));
    }
}
