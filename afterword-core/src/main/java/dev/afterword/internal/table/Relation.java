package dev.afterword.internal.table;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A user's table, as the catalog describes it.
 *
 * @param name with its schema, quoted as SQL needs it
 * @param addressable whether the {@code ctid} that an update returns names that row and no other, which partitions and
 *     triggers that write again would spoil
 */
public record Relation(long oid, String name, boolean addressable, Map<String, Column> columns) {
    private static final String FIND = """
            select c.oid, format('%I.%I', nspname, relname), relkind = 'r' and not relhassubclass and not exists (
                select from pg_trigger where tgrelid = c.oid and not tgisinternal and tgtype & 18 = 16) -- after update
            from pg_class c join pg_namespace n on n.oid = relnamespace
            where relkind in ('r', 'p') and relname = any (?::name[])
                and (nspname = any (?::name[]) or ? and pg_table_is_visible(c.oid))
            order by 2
            """;
    private static final String COLUMNS = """
            select attname, quote_ident(attname),
                case when t.typtype = 'e' then 'enum' else t.typname::text end,
                greatest(atttypmod, declared.typtypmod),
                array(select enumlabel::text from pg_enum where enumtypid = t.oid),
                attgenerated <> '',
                attidentity <> '' or pg_get_serial_sequence(attrelid::regclass::text, attname) is not null
            from pg_attribute join pg_type declared on declared.oid = atttypid
            join pg_type t on t.oid = coalesce(nullif(declared.typbasetype, 0), atttypid)
            where attrelid = ?::oid and attnum > 0 and not attisdropped order by attnum
            """;

    /**
     * One column.
     *
     * @param type the catalog's name of its base type, or {@code enum}
     * @param modifier its length or precision, or -1
     * @param labels the values of an enum
     * @param numbered whether a sequence fills it
     */
    public record Column(
            String name,
            String quoted,
            String type,
            int modifier,
            List<String> labels,
            boolean generated,
            boolean numbered) {}

    /** Throws unless the name stands for exactly one table. */
    public static Relation find(Connection connection, TableName name) throws SQLException {
        String[] schemas = name.schemas();
        List<Relation> found = Sql.query(
                connection,
                FIND,
                row -> new Relation(row.getLong(1), row.getString(2), row.getBoolean(3), new LinkedHashMap<>()),
                name.tables(),
                schemas,
                schemas.length == 0);
        if (found.isEmpty()) {
            throw new AfterwordException("There is no table " + name + " in database " + connection.getCatalog()
                    + (schemas.length == 0 ? " on the search path; give its schema too, as schema.name" : ""));
        }
        if (found.size() > 1) {
            throw new AfterwordException("The name " + name + " could mean "
                    + found.stream().map(Relation::name).collect(Collectors.joining(" or "))
                    + "; put it in double quotes");
        }
        Relation table = found.get(0);
        Sql.query(connection, COLUMNS, Relation::column, table.oid)
                .forEach(column -> table.columns.put(column.name(), column));
        return table;
    }

    private static Column column(ResultSet row) throws SQLException {
        return new Column(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getInt(4),
                List.of((String[]) row.getArray(5).getArray()),
                row.getBoolean(6),
                row.getBoolean(7));
    }
}
