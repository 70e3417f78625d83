package dev.afterword.internal.db;

import dev.afterword.AfterwordException;
import dev.afterword.SqlWork;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/** A user's transaction that commits only if the user's code has left it open, with no round trip to find that out. */
public final class GuardedTransaction {
    /** To be selected by the first statement. It lasts as long as the transaction. */
    public static final String MARK = "set_config('afterword_transaction.whole', 'on', true)";

    private static final String COMMIT = "select current_setting('afterword_transaction.whole')::boolean; commit";
    private static final String ABORTED = "25P02";
    // The mark is empty or unknown, or a savepoint is gone.
    private static final Set<String> ENDED = Set.of("22P02", "42704", "3B001");

    private GuardedTransaction() {}

    public static <R, X extends Exception> R run(Database database, SqlWork.Returning<R, X> work) throws X {
        try (var loan = new BorrowedConnection(database.source(), null, false, Duration.ZERO)) {
            R result = work.run(loan.connection());
            try {
                Sql.run(loan.connection(), COMMIT);
                loan.connection().commit();
            } catch (SQLException e) {
                throw failure(e);
            }
            return result;
        }
    }

    /** Explains why the statement after the user's code failed. */
    public static AfterwordException failure(SQLException e) {
        AfterwordException failure = Database.failure(e);
        String state = Database.stateOf(failure);
        if (state.equals(ABORTED)) {
            return new AfterwordException("Nothing was recorded: a statement in the transaction had failed", failure);
        }
        return ENDED.contains(state)
                ? new AfterwordException("The transaction must be left open, but was committed or rolled back", failure)
                : failure;
    }
}
