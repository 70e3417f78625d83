package dev.afterword.internal.table;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The user's table. It is looked up in the catalog on first use, and again at each check, since it may change. */
final class OwnTable {
    private final TableName name;
    private final TableSettings settings;
    private volatile @Nullable Placeholders placeholders;

    OwnTable(TableName name, TableSettings settings) {
        this.name = name;
        this.settings = settings;
    }

    /** Reads the catalog anew, and throws unless the table can be relayed by this role. */
    Layout check(Connection connection) throws SQLException {
        Layout layout = lookUp(connection).layout();
        layout.table().checkNoRowIsHidden();
        return layout;
    }

    Layout layout(Connection connection) throws SQLException {
        return known(connection).layout();
    }

    /** A statement for this table; see {@link Placeholders}. */
    String sql(Connection connection, String template) throws SQLException {
        return known(connection).fill(template);
    }

    /** Its full name, once it has been looked up. */
    String name() {
        Placeholders known = placeholders;
        return known == null ? name.toString() : known.layout().table().name();
    }

    /** Whether {@code {row}} is the {@code ctid}. */
    boolean addressable() {
        Placeholders known = placeholders;
        return known != null && known.layout().table().addressable();
    }

    private Placeholders known(Connection connection) throws SQLException {
        Placeholders known = placeholders;
        return known == null ? lookUp(connection) : known;
    }

    private Placeholders lookUp(Connection connection) throws SQLException {
        Relation found = Relation.find(connection, name);
        Placeholders known = placeholders;
        if (known == null || !known.layout().table().equals(found)) {
            known = new Placeholders(Layout.of(connection, found, settings));
            placeholders = known;
        }
        return known;
    }
}
