package dev.afterword.internal.table;

import static dev.afterword.internal.RoutePatterns.DOCTORS_QUEUE;

import dev.afterword.AfterwordException;
import dev.afterword.JsonCodec;
import dev.afterword.OutboxQueue;
import dev.afterword.admin.Admin.Finding;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Encoded;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;

/**
 * Takes a test row through the changes that a relay makes, in a transaction that is rolled back, so that no other
 * program ever sees the row. That finds a trigger, constraint, publication or lock that would stop delivery.
 */
record TableTrial(TableSql sql) {
    private static final String OF_TEST_ROW = " where {status} = %s and {queue}::text = '" + DOCTORS_QUEUE + "'";
    private static final String CLAIM = """
            update {table} set {=status} = {processing}, {=processing_started_at} = now(), {=attempts} = {attempts} + 1
            """ + OF_TEST_ROW.formatted("{pending}");
    private static final String SETTLE = "update {table} set {=status} = {completed}, {=dispatched_at} = now()"
            + OF_TEST_ROW.formatted("{processing}");

    Finding run() {
        try {
            return Finding.ok(
                    "delivery",
                    sql.database().transaction(this::tryAndRollBack)
                            ? "A test row was staged, claimed and settled, and then rolled back."
                            : "The server accepts the relay's updates. No test row could be staged to try them on.");
        } catch (AfterwordException e) {
            return Finding.problem(
                    "delivery",
                    "A test row could not be claimed and settled: " + e.getMessage(),
                    "Remove the cause that this names. Until then, real rows meet the same error.");
        }
    }

    private boolean tryAndRollBack(Connection tx) throws SQLException {
        Savepoint start = tx.setSavepoint();
        Sql.run(tx, "set local lock_timeout = '5s'; set constraints all immediate");
        boolean staged = stage(tx);
        Sql.run(tx, sql.table().sql(tx, CLAIM));
        Sql.run(tx, sql.table().sql(tx, SETTLE));
        tx.rollback(start);
        return staged;
    }

    // Rows often come from another program, which fills columns or has rights that Afterword has not.
    private boolean stage(Connection tx) throws SQLException {
        Savepoint before = tx.setSavepoint();
        try {
            var draft = OutboxQueue.of(DOCTORS_QUEUE, String.class).message("test");
            TableStaging.stage(tx, sql.table(), List.of(Encoded.of(draft, Map.of(), null, JsonCodec.standard())));
            return true;
        } catch (SQLException | IllegalArgumentException refused) {
            tx.rollback(before);
            return false;
        }
    }
}
