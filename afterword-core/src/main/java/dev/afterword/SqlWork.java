package dev.afterword;

import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** Work on a connection whose transaction someone else commits. */
@FunctionalInterface
public interface SqlWork<X extends Exception> {
    void run(Connection tx) throws X;

    /** The same, with a result. */
    @FunctionalInterface
    interface Returning<R extends @Nullable Object, X extends Exception> {
        R run(Connection tx) throws X;
    }
}
