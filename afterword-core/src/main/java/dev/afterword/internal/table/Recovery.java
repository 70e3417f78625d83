package dev.afterword.internal.table;

import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.PoisonRule;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** Makes rows fit to be claimed: those whose lease ran out, and those inserted with a null where a default belongs. */
final class Recovery {
    // An expired lease gives its attempt back, and counts towards the poison rule instead.
    private static final String RECOVER = """
            {begin relay}
            update {table}
            set ({=status}, {=attempts}, {=processing_started_at}, {=dispatched_at}, {=failed_at}, {=error_message}) = (
                select case when dead then {failed} when not dead then {pending} else {status} end,
                    greatest({attempts} - (not dead)::integer, 0), null::timestamptz,
                    case when not dead then {dispatched_at} end, case when dead then now() end,
                    left(case when dead then ?::text else %2$s || (%1$s + 1) end, {error length})
                from (select %1$s + 1 >= %3$s as dead) verdict)
            where {id} = any (array(
                select {id} from {table}
                where {status} = {processing} and {queue} = any (?::text[])
                    and ({lease start} >= now() - ?::interval) is not true
                limit 100000 for update skip locked));
            update {table} set {=priority} = coalesce({priority}, 0), {=attempts} = coalesce({attempts}, 0),
                {=created_at} = coalesce({created_at}, now())
            where {id} = any (array(
                select {id} from {table}
                where {status} = {pending} and {queue} = any (?::text[])
                    and num_nulls({priority}, {attempts}, {created_at}) > 0
                limit 100000 for update skip locked));
            commit
            """.formatted(Rows.EXPIRIES, Rows.EXPIRED, PoisonRule.DEAD_AFTER);

    private Recovery() {}

    static void recover(Connection connection, OwnTable table, String[] queues, Duration lease) throws SQLException {
        Sql.run(connection, table.sql(connection, RECOVER), PoisonRule.ERROR, queues, lease, queues);
    }
}
