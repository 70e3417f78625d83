package dev.afterword.internal.capture;

import dev.afterword.SqlWork;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogCopy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Gathers captured rows, and appends them to the log in pieces of a bounded size. */
final class Appender {
    static final int MOST_ROWS = 8192;
    static final long MOST_BYTES = 4 << 20;

    // A frozen relay must not keep its transaction open.
    private static final String BEGIN = """
            set local idle_in_transaction_session_timeout = '60s'; set local tcp_user_timeout = '60s';
            set local jit = off; set local enable_seqscan = off
            """;

    private final Database database;
    private final List<LogCopy.Row> rows = new ArrayList<>();
    private long bytes;

    Appender(Database database) {
        this.database = database;
    }

    void add(LogCopy.Row row) {
        rows.add(row);
        bytes += row.payload().length
                + (row.headers() == null ? 0 : row.headers().length());
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    boolean isFull() {
        return rows.size() >= MOST_ROWS || bytes >= MOST_BYTES;
    }

    /** Appends in one transaction of the log, which {@code work} may add rows to and {@code last} concludes. */
    void transaction(SqlWork<SQLException> work, SqlWork<SQLException> last) {
        database.transaction(tx -> {
            Sql.run(tx, BEGIN);
            work.run(tx);
            if (!isEmpty()) {
                flush(tx);
            }
            last.run(tx);
            return true;
        });
    }

    /** Writes what has gathered. With nothing, it still shows the server that the transaction is in use. */
    void flush(Connection tx) throws SQLException {
        LogCopy.begin(tx, database);
        if (!isEmpty()) {
            LogCopy.append(tx, database, rows.iterator());
        }
        rows.clear();
        bytes = 0;
    }
}
