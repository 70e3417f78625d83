package dev.afterword.internal.log;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows which logins may insert into the log themselves, which is much cheaper than calling {@code stage}. It asks
 * before it tries, because a refused insert would abort the user's transaction.
 */
final class InsertRights {
    // An application may switch roles at any time, so every role that it can become and that may stage must qualify.
    // The catalog is searched by name, since even naming an object fails without the right to use its schema.
    private static final String MAY_INSERT = """
            with own as (select oid from pg_namespace where nspname = ?),
                relation as (select relname, c.oid from pg_class c join own on relnamespace = own.oid),
                roles as (
                    select r.rolname,
                        has_table_privilege(r.oid, (select oid from relation where relname = 'log'), 'insert')
                        and has_sequence_privilege(r.oid, (select oid from relation where relname = 'log_seq'), 'select')
                        and has_sequence_privilege(r.oid, (select oid from relation where relname = 'log_seq'), 'update')
                        and has_table_privilege(r.oid, (select oid from relation where relname = 'cursor'), 'select')
                        and has_table_privilege(r.oid, (select oid from relation where relname = 'log'), 'select')
                        and has_table_privilege(r.oid, (select oid from relation where relname = 'log_carried'), 'select')
                        as may_insert,
                        exists (select from pg_proc p join own on pronamespace = own.oid
                            where proname = 'stage' and has_function_privilege(r.oid, p.oid, 'execute')) as may_stage
                    from pg_roles r where pg_has_role(session_user, r.oid, 'member'))
            select bool_and(may_insert is true) from roles where may_stage or rolname = current_user
            """;
    /** Grants and roles change now and then, so an answer is asked for again after this long. */
    private static final long VALID_NANOS = 10_000_000_000L;

    private final String schema;
    private final Map<List<String>, Answer> byLogin = new ConcurrentHashMap<>();

    InsertRights(Database database) {
        schema = database.schema();
    }

    private record Answer(boolean mayInsert, long askedAt) {}

    boolean mayInsert(Connection tx) throws SQLException {
        var about = tx.getMetaData();
        List<String> login = List.of(String.valueOf(about.getURL()), String.valueOf(about.getUserName()));
        long now = System.nanoTime();
        Answer answer = byLogin.get(login);
        if (answer == null || now - answer.askedAt > VALID_NANOS) {
            byLogin.values().removeIf(old -> now - old.askedAt > VALID_NANOS);
            answer = new Answer(
                    Sql.query(tx, MAY_INSERT, row -> row.getBoolean(1), schema).get(0), now);
            byLogin.put(login, answer);
        }
        return answer.mayInsert;
    }

    /** After a failure, what was known may be out of date. */
    void forget() {
        byLogin.clear();
    }
}
