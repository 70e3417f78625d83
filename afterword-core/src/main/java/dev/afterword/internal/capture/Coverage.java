package dev.afterword.internal.capture;

import dev.afterword.internal.db.Sql;
import dev.afterword.internal.table.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What decides which of a table's rows reach the WAL stream. The stream leaves rows out in silence, so capture stores
 * this and compares it, which also shows a change that was made and undone while no relay ran.
 *
 * @param serverVersion the major version; 0 once an operator has vouched for a lost slot
 * @param publication the transactions that last wrote the publication's rows in the catalog
 * @param partitions each as its oid, a colon, and the transaction that attached it
 */
record Coverage(int serverVersion, String publication, List<String> partitions) {
    private static final String READ = """
            select current_setting('server_version_num')::integer / 10000,
                coalesce((select string_agg(p.xmin || ' ' || r.xmin, ' ' order by r.oid)
                    from pg_publication p join pg_publication_rel r on prpubid = p.oid where pubname = ?), ''),
                array(select inhrelid || ':' || i.xmin from pg_partition_tree(?::oid) join pg_inherits i on inhrelid = relid
                    where level > 0 and not inhdetachpending order by 1)
            """;
    private static final String UNPUBLISHED = """
            select format('%s %s', oid::regclass, case when relkind = 'f' then 'is a foreign table'
                when relpersistence <> 'p' then 'is unlogged' else 'inherits from it' end)
            from pg_class
            where oid = any (array(select relid::oid from pg_partition_tree(?::oid)) || ?::oid)
                    and (relkind = 'f' or relpersistence <> 'p')
                or oid = any (array(select inhrelid from pg_inherits where inhparent = ?::oid)) and not relispartition
            order by 1 limit 1
            """;
    private static final String PARTITION = """
            select oid::regclass::text, has_table_privilege(oid, 'select'), has_table_privilege(?::oid, 'select')
            from pg_class where oid = ?::oid and (relkind = 'p' or pg_relation_size(oid) > 0)
            """;
    // A row came before the attachment if the same transaction wrote it in an earlier command, or if an earlier
    // transaction wrote it. The latter cannot be so where the table was made as a partition.
    private static final String OLDER_ROW = """
            select from %s t, pg_inherits i join pg_type made on typrelid = inhrelid
            where inhrelid = ?::oid and t.tableoid = any (array(select relid::oid from pg_partition_tree(?::oid)))
                and case when t.xmin = i.xmin then t.cmin::text::bigint < i.cmin::text::bigint
                    else made.xmin <> i.xmin and age(t.xmin) > age(i.xmin) end
            limit 1
            """;

    static Coverage read(Connection connection, String publication, Relation table) throws SQLException {
        Sql.Row<Coverage> coverage = row -> new Coverage(row.getInt(1), row.getString(2), List.of((String[])
                row.getArray(3).getArray()));
        return Sql.query(connection, READ, coverage, publication, table.oid()).get(0);
    }

    /** Why some of the table's inserts are kept from the stream now, if they are. */
    static @Nullable String presentGap(Connection connection, Relation table) throws SQLException {
        return Sql.query(connection, UNPUBLISHED, row -> row.getString(1), table.oid(), table.oid(), table.oid())
                .stream()
                .map(cause -> cause + ", so its inserts are not replicated")
                .findFirst()
                .orElse(null);
    }

    /** Why rows may have been kept from the stream since the earlier coverage was read, if they may. */
    @Nullable
    String gapSince(Coverage earlier, Connection connection, Relation table) throws SQLException {
        if (!publication.equals(earlier.publication)) {
            return "its publication was changed or made again";
        }
        for (String partition : partitions) {
            String name = earlier.partitions.contains(partition)
                    ? null
                    : nameIfAttachedWithRows(connection, table, Long.parseLong(partition.replaceFirst(":.*", "")));
            if (name != null) {
                return "the partition " + name + " was attached with rows in it";
            }
        }
        return null;
    }

    private static @Nullable String nameIfAttachedWithRows(Connection connection, Relation table, long oid)
            throws SQLException {
        record Partition(String name, boolean readable, boolean readableThroughParent) {}
        Sql.Row<Partition> read = row -> new Partition(row.getString(1), row.getBoolean(2), row.getBoolean(3));
        for (Partition partition : Sql.query(connection, PARTITION, read, table.oid(), oid)) {
            String query = OLDER_ROW.formatted(partition.readable ? partition.name : table.name());
            if (!(partition.readable || partition.readableThroughParent)
                    || !Sql.query(connection, query, row -> true, oid, oid).isEmpty()) {
                return partition.name;
            }
        }
        return null;
    }
}
