package dev.afterword.internal.schema;

import dev.afterword.admin.Admin;
import dev.afterword.internal.db.Database;
import java.util.List;

/** Checks for {@code doctor} that the current role can relay and administer, and writes the grants that it lacks. */
public final class Rights {
    private static final String MISSING = """
            select c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where n.nspname = ? and c.relkind in ('r', 'p', 'v', 'S') and exists (
                select from unnest(array['select', 'insert', 'update', 'delete']) needed
                where (c.relkind in ('r', 'p') or needed = 'select' or c.relkind = 'S' and needed = 'update')
                    and not has_table_privilege(c.oid, needed))
            union all
            select 'stage()' where not has_function_privilege('afterword.stage'::regproc, 'execute')
            order by 1
            """;
    private static final String GRANTS = """
            select format('As the owner, run: grant usage on schema %1$I to %2$I;'
                ' grant select, insert, update, delete on all tables in schema %1$I to %2$I;'
                ' grant usage, select, update on all sequences in schema %1$I to %2$I;'
                ' grant execute on all functions in schema %1$I to %2$I;', ?::text, current_user)
            """;

    private Rights() {}

    public static Admin.Finding check(Database database) {
        List<String> missing = database.query(MISSING, row -> row.getString(1), database.schema());
        return missing.isEmpty()
                ? Admin.Finding.ok("rights", "This role can stage, relay and administer.")
                : Admin.Finding.problem(
                        "rights", "This role lacks rights on " + String.join(", ", missing) + ".", grants(database));
    }

    /** The statements that give the current role all that it needs. */
    public static String grants(Database database) {
        return database.query(GRANTS, row -> row.getString(1), database.schema())
                .get(0);
    }
}
