package dev.afterword.internal.log;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.postgresql.PGNotification;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

/**
 * The notifications of a listening connection. The driver's own wait lingers a millisecond after each one, in case
 * more follow, which would double the time from commit to handler. So this waits on the driver's stream instead.
 */
final class NotificationListener {
    private final BaseConnection driver;
    private final PGStream stream;

    NotificationListener(Connection connection) throws SQLException {
        driver = connection.unwrap(BaseConnection.class);
        try {
            var field = QueryExecutorBase.class.getDeclaredField("pgStream");
            field.setAccessible(true);
            stream = (PGStream) field.get(driver.getQueryExecutor());
        } catch (ReflectiveOperationException e) {
            throw new SQLException("This version of pgjdbc cannot be used for wake-ups", e);
        }
    }

    /** Waits for the server to say something, and returns whether it has. */
    boolean await(int millis) throws SQLException {
        try {
            int usual = stream.getNetworkTimeout();
            stream.setNetworkTimeout(millis);
            try {
                stream.peekChar();
                return true;
            } catch (SocketTimeoutException quiet) {
                return false;
            } finally {
                stream.setNetworkTimeout(usual);
            }
        } catch (IOException e) {
            throw new SQLException("The listening connection broke", "08006", e);
        }
    }

    /** The payloads of the notifications that came with earlier statements. It does not touch the socket. */
    List<String> take() throws SQLException {
        return Stream.of(driver.getQueryExecutor().getNotifications())
                .map(PGNotification::getParameter)
                .toList();
    }
}
