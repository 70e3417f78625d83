package dev.afterword.internal.table;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Sql;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's table, as PostgreSQL's catalog describes it. The own-table store and capture both begin from this.
 *
 * @param name with its schema, quoted as SQL needs it
 * @param addressable whether the {@code ctid} that an update returns names that row and no other, which partitions and
 *     triggers that write again would spoil
 * @param logged false if a crash empties the table or one of its partitions
 * @param hiddenRows why this role may not see or change all rows, and the remedy; null if it can
 */
public record Relation(
        long oid,
        String name,
        boolean addressable,
        boolean logged,
        @Nullable String hiddenRows,
        Map<String, Column> columns) {

    // Row security filters in silence, so it is accepted only where the policies let this role at every row.
    private static final String FIND = """
            select c.oid, format('%I.%I', nspname, relname), relkind = 'r' and not relhassubclass and not exists (
                    select from pg_trigger where tgrelid = c.oid and not tgisinternal and tgtype & 18 = 16), -- after update
                not exists (select from pg_class where relpersistence <> 'p'
                    and oid = any (array(select relid::oid from pg_partition_tree(c.oid)) || c.oid)),
                case
                    when row_security_active(c.oid) and (
                        select count(distinct command) filter (where polpermissive and open) < 2
                            or bool_or(not polpermissive and not open)
                        from pg_policy, unnest('{r,w}'::"char"[]) command,
                            lateral (select pg_get_expr(polqual, polrelid) is not distinct from 'true' as open) policy
                        where polrelid = c.oid and polcmd in ('*', command)
                            and exists (select from unnest(polroles) r where r = 0 or pg_has_role(r, 'usage')))
                    then format('row-level security may hide rows from this role. Give it a policy for all rows, and'
                        ' no restrictive one: `create policy afterword on %I.%I to %I using (true);`',
                        nspname, relname, current_user)
                    else (select format('the rule %I replaces its updates. Drop the rule', min(rulename::text))
                        from pg_rewrite where ev_class = c.oid and ev_type = '2' and is_instead and ev_enabled <> 'D'
                        having count(*) > 0)
                end
            from pg_class c join pg_namespace n on n.oid = relnamespace
            where relkind in ('r', 'p') and relname = any (?::name[])
                and (nspname = any (?::name[]) or ? and pg_table_is_visible(c.oid))
            order by 2
            """;
    private static final String COLUMNS = """
            select attname, quote_ident(attname),
                case when t.typtype = 'e' then 'enum' else t.typname::text end,
                greatest(atttypmod, declared.typtypmod),
                array(select enumlabel::text from pg_enum where enumtypid = t.oid order by enumsortorder),
                array(select pg_get_expr(conbin, conrelid) from pg_constraint
                    where contype = 'c' and conrelid = attrelid and conkey = array[attnum]
                    union select pg_get_expr(conbin, 0) from pg_constraint
                    where contype = 'c' and contypid = atttypid order by 1),
                attgenerated <> '',
                attidentity <> '' or pg_get_serial_sequence(attrelid::regclass::text, attname) is not null,
                attnotnull or declared.typnotnull,
                (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = attrelid and adnum = attnum),
                format_type(t.oid, -1)
            from pg_attribute join pg_type declared on declared.oid = atttypid
            join pg_type t on t.oid = coalesce(nullif(declared.typbasetype, 0), atttypid)
            where attrelid = ?::oid and attnum > 0 and not attisdropped order by attnum
            """;

    /** Throws unless the name stands for exactly one table. */
    public static Relation find(Connection connection, TableName name) throws SQLException {
        String[] schemas = name.schemas();
        Sql.Row<Relation> relation = row -> new Relation(
                row.getLong(1),
                row.getString(2),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getString(5),
                new LinkedHashMap<>());
        List<Relation> found = Sql.query(connection, FIND, relation, name.tables(), schemas, schemas.length == 0);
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
        Sql.query(connection, COLUMNS, Relation::readColumn, table.oid)
                .forEach(column -> table.columns.put(column.name(), column));
        return table;
    }

    /** The column of exactly this name, or else the only one that differs in style, as createdAt from created_at. */
    public Optional<Column> column(String wanted) {
        List<Column> alike = columns.values().stream()
                .filter(column -> Column.plain(column.name()).equals(Column.plain(wanted)))
                .toList();
        return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.ofNullable(columns.get(wanted));
    }

    /** A hint for an error: the column whose name shares the most pairs of letters with this one. */
    public static String nearest(String wanted, List<Column> candidates) {
        String plain = Column.plain(wanted);
        return candidates.stream()
                .max(Comparator.comparingLong(column -> IntStream.range(1, plain.length())
                        .filter(end -> Column.plain(column.name()).contains(plain.substring(end - 1, end + 1)))
                        .count()))
                .map(column -> " (the nearest is " + Texts.quote(column.name()) + ")")
                .orElse("");
    }

    /** Throws unless this role can read and update every row. */
    public void checkNoRowIsHidden() {
        if (hiddenRows != null) {
            throw new AfterwordException("The table " + name + " cannot be relayed: " + hiddenRows);
        }
    }

    private static Column readColumn(ResultSet row) throws SQLException {
        return new Column(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(11),
                row.getInt(4),
                List.of((String[]) row.getArray(5).getArray()),
                List.of((String[]) row.getArray(6).getArray()),
                row.getBoolean(7),
                row.getBoolean(8),
                row.getBoolean(9),
                row.getString(10));
    }
}
