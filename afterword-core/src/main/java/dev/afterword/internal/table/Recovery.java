package dev.afterword.internal.table;

import dev.afterword.internal.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** Makes rows fit to be claimed: those whose lease ran out, and those inserted with a null where a default belongs. */
final class Recovery {
    // An expiry gives its attempt back. As in the log, a row runs alone from the third on, and the sixth is its last.
    private static final String RECOVER = OwnTable.BEGIN + """
            update {table} set (status, attempts, processing_started_at, dispatched_at, failed_at, error_message) = (
                select case when dead then 'failed' when not dead then 'pending' else status end,
                    greatest(attempts - (not dead)::integer, 0), null::timestamptz,
                    case when not dead then dispatched_at end, case when dead then now() end,
                    case when dead then 'Three relays in a row died or froze while delivering this message'
                        else %2$s || (%1$s + 1) end
                from (select %1$s >= 5 as dead) verdict)
            where id = any (array(
                select id from {table}
                where status = 'processing' and queue = any (?::text[])
                    and (processing_started_at >= now() - ?) is not true
                limit 100000 for update skip locked));
            update {table} set priority = coalesce(priority, 0), attempts = coalesce(attempts, 0),
                created_at = coalesce(created_at, now())
            where id = any (array(
                select id from {table}
                where status = 'pending' and queue = any (?::text[]) and num_nulls(priority, attempts, created_at) > 0
                limit 100000 for update skip locked));
            commit
            """.formatted(Rows.EXPIRIES, Rows.EXPIRED);

    private Recovery() {}

    static void recover(Connection connection, OwnTable table, String[] queues, Duration lease) throws SQLException {
        Sql.run(connection, table.sql(connection, RECOVER), queues, lease, queues);
    }
}
