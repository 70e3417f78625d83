package dev.afterword.internal.db;

import dev.afterword.AfterwordException;
import dev.afterword.SqlWork;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's code in a transaction, and returns normally only if all that the code did is committed. The driver's
 * {@code commit()} cannot be trusted with that: it succeeds after a rollback, and after a statement has failed.
 *
 * <p>The transaction is marked with a setting that ends with it, and the commit checks that the mark is still there.
 * Setting the mark costs a round trip, so it is put off until the code does something that could end the transaction.
 */
public final class GuardedTransaction {
    /** Sets the mark as part of a query, at no cost. */
    public static final String MARK = "set_config('afterword_transaction.open', 'on', true)";

    // Unlike a query, this still lets the user's code choose an isolation level.
    private static final String SET_MARK = "set local afterword_transaction.open = on";
    private static final String COMMIT_IF_MARKED =
            "select current_setting('afterword_transaction.open')::boolean; commit";
    private static final Pattern MAY_END_TRANSACTION = Pattern.compile(
            "\\b(rollback|abort|commit|savepoint|prepare)\\b|(^|;)\\s*end\\b", Pattern.CASE_INSENSITIVE);
    private static final String NOT_LEFT_OPEN =
            "The transaction must be left open, but was committed or rolled back. To roll it back, throw.";
    private static final String ABORTED = "25P02";
    // The mark is empty or unknown, or a savepoint is gone.
    private static final Set<String> ENDED = Set.of("22P02", "42704", "3B001");

    private final Connection connection;
    private final boolean mayCommit;
    private boolean marked;
    private boolean ended;

    private GuardedTransaction(Connection connection, boolean mayCommit) {
        this.connection = connection;
        this.mayCommit = mayCommit;
        marked = !mayCommit;
    }

    /** Runs work that may call {@code commit()} on the way. */
    public static <R extends @Nullable Object, X extends Exception> R run(
            Database database, SqlWork.Returning<R, X> work) throws X {
        return run(database, true, work);
    }

    /** Runs work that must be a single transaction, and whose first statement selects {@link #MARK}. */
    public static <R, X extends Exception> R runAtomically(Database database, SqlWork.Returning<R, X> work) throws X {
        return run(database, false, work);
    }

    private static <R extends @Nullable Object, X extends Exception> R run(
            Database database, boolean mayCommit, SqlWork.Returning<R, X> work) throws X {
        try (var borrowed = new BorrowedConnection(database.source(), null, false, Duration.ZERO)) {
            var transaction = new GuardedTransaction(borrowed.connection(), mayCommit);
            R result = work.run((Connection) Proxy.newProxyInstance(
                    GuardedTransaction.class.getClassLoader(),
                    new Class<?>[] {Connection.class},
                    transaction::intercept));
            transaction.commit();
            return result;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object intercept(Object proxy, Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "equals" -> {
                return proxy == arguments[0];
            }
            case "commit" -> {
                if (mayCommit) {
                    commit();
                    return null;
                }
                ended = true;
            }
            case "rollback" -> ended |= method.getParameterCount() == 0;
            case "setAutoCommit" -> ended |= (Boolean) arguments[0];
            // The mark must come before any savepoint, or a rollback to that savepoint would remove it.
            case "setSavepoint", "createStatement" -> mark();
            case "prepareStatement", "prepareCall" -> {
                if (MAY_END_TRANSACTION.matcher((String) arguments[0]).find()) {
                    mark();
                }
            }
            default -> {}
        }
        try {
            return method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private void mark() throws SQLException {
        if (!marked) {
            marked = true;
            Sql.run(connection, SET_MARK);
        }
    }

    private void commit() {
        if (ended) {
            throw new AfterwordException(NOT_LEFT_OPEN);
        }
        try {
            Sql.run(connection, marked ? COMMIT_IF_MARKED : BorrowedConnection.COMMIT);
            connection.commit();
            marked = false;
        } catch (SQLException e) {
            // An error of the commit itself, such as one from a deferred trigger, can have any state.
            throw marked || ABORTED.equals(e.getSQLState()) ? failure(e) : Database.failure(e);
        }
    }

    /** Explains why the statement after the user's code failed. */
    public static AfterwordException failure(SQLException e) {
        AfterwordException failure = Database.failure(e);
        String state = Database.stateOf(failure);
        if (state.equals(ABORTED)) {
            return new AfterwordException("Nothing was committed: a statement in the transaction had failed", failure);
        }
        return ENDED.contains(state) ? new AfterwordException(NOT_LEFT_OPEN, failure) : failure;
    }
}
