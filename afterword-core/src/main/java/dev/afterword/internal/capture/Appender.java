package dev.afterword.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.afterword.SqlWork;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogCopy;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Gathers captured rows, and appends them to the log. */
final class Appender {
    private static final int MOST_ROWS = 8192;
    private static final long MOST_BYTES = 4 << 20;

    // A frozen relay must not keep its transaction open.
    private static final String BEGIN = """
            set local idle_in_transaction_session_timeout = '60s'; set local jit = off; set local enable_seqscan = off
            """;
    private static final String APPEND_DEAD = "select afterword.append_dead(?, ?, ?, ?, ?::json, ?, ?)";
    // Left until last, as sealing would wait for a name that a long transaction has inserted.
    private static final String NAME_QUEUES =
            "insert into afterword.queue (name) select unnest(?::text[]) on conflict do nothing";

    private final Database database;
    private final List<LogCopy.Row> valid = new ArrayList<>();
    private final List<Captured> malformed = new ArrayList<>();
    private final Set<String> queuesOfDead = new TreeSet<>();
    private long bytes;

    Appender(Database database) {
        this.database = database;
    }

    void add(Captured row) {
        if (row.fault() == null) {
            valid.add(new LogCopy.Row(
                    row.id(),
                    row.queue(),
                    null,
                    null,
                    row.key(),
                    0,
                    null,
                    row.contentType(),
                    row.headers(),
                    row.payload()));
        } else {
            malformed.add(row);
        }
        bytes += row.payload().length
                + (row.headers() == null ? 0 : row.headers().length());
    }

    boolean isEmpty() {
        return valid.isEmpty() && malformed.isEmpty();
    }

    boolean isFull() {
        return valid.size() + malformed.size() >= MOST_ROWS || bytes >= MOST_BYTES;
    }

    /** Appends in one transaction of the log, which {@code work} may add to and {@code last} concludes. */
    void transaction(SqlWork<SQLException> work, SqlWork<SQLException> last) {
        database.transaction(tx -> {
            Sql.run(tx, BEGIN);
            work.run(tx);
            if (!isEmpty()) {
                flush(tx);
            }
            if (!queuesOfDead.isEmpty()) {
                Sql.run(tx, database.sql(NAME_QUEUES), (Object) queuesOfDead.toArray(String[]::new));
                queuesOfDead.clear();
            }
            last.run(tx);
            return true;
        });
    }

    /** Writes what has gathered. With nothing, it still shows the server that the transaction is in use. */
    void flush(Connection tx) throws SQLException {
        LogCopy.begin(tx, database);
        if (!valid.isEmpty()) {
            LogCopy.append(tx, database, valid.iterator());
            valid.clear();
        }
        for (Captured row : malformed) {
            String fault = Texts.clean(requireNonNull(row.fault()), Limits.ERROR_CHARACTERS);
            Sql.run(
                    tx,
                    database.sql(APPEND_DEAD),
                    row.id(),
                    row.queue(),
                    row.key(),
                    row.contentType(),
                    row.headers(),
                    row.payload(),
                    fault);
            queuesOfDead.add(row.queue());
        }
        malformed.clear();
        bytes = 0;
    }
}
