package dev.afterword.internal.capture;

import dev.afterword.Capture;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogCopy;
import dev.afterword.internal.table.Relation;
import dev.afterword.internal.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Captures a table by polling it. One transaction takes the oldest unsent rows, appends them to the log and marks them,
 * so each row is captured once. Relays take turns, since two at once could append a key's rows out of order.
 */
final class PollSession implements Session {
    private static final Duration IDLE_PAUSE = Duration.ofMillis(100);
    private static final Duration BUSY_PAUSE = Duration.ofMillis(10);
    /** Without an index each poll reads the table, so an idle poll is followed by a rest this many times as long. */
    private static final int REST_FACTOR = 4;

    private static final Duration LONGEST_REST = Duration.ofSeconds(2);
    private static final long REPORT_INTERVAL = Duration.ofSeconds(1).toNanos();
    private static final long CATALOG_INTERVAL = Duration.ofSeconds(5).toNanos();
    private static final String TAKE_TURN = PolledTable.SETTINGS
            + "select now(), pg_try_advisory_xact_lock(hashtext('afterword poll'), ?::oid::integer)";

    private final Capture capture;
    private final Capture.Mark mark;
    private final Database database;
    private final Checkpoint checkpoint;
    private final Appender appender;
    /** Keys that wait for a row which someone else has locked. Their rows must not crowd out the other keys. */
    private final Set<String> waitingKeys = new HashSet<>();

    private PolledTable polled;
    private long catalogDueAt;
    private long reportDueAt = System.nanoTime();
    private Instant caughtUpAt = Instant.EPOCH;
    private int taken;
    private boolean moreWaiting;

    PollSession(Capture capture, Capture.Mark mark, Database database, Checkpoint checkpoint) {
        this.capture = capture;
        this.mark = mark;
        this.database = database;
        this.checkpoint = checkpoint;
        appender = new Appender(database);
        polled = readCatalog();
    }

    /** An unsent row. {@code address} is null if someone else holds it, and {@code bytes} is a running total. */
    private record Waiting(
            long part,
            @Nullable String key,
            long bytes,
            @Nullable String address) {}

    /** The name under which status shows it, where a capture from the WAL has that of its slot. */
    static String nameOf(Capture capture) {
        String table = capture.table().replace("\"", "").toLowerCase(Locale.ROOT);
        return "poll:" + table.replaceFirst("^public\\.", "");
    }

    @Override
    public Duration step(Runnable ready) {
        if (System.nanoTime() - catalogDueAt >= 0) {
            polled = readCatalog();
        }
        long began = System.nanoTime();
        appender.transaction(this::takeRows, this::reportIfDue);
        ready.run();
        if (moreWaiting || taken > 0) {
            return moreWaiting ? Duration.ZERO : BUSY_PAUSE;
        }
        return Duration.ofNanos(Math.min(
                LONGEST_REST.toNanos(), Math.max(IDLE_PAUSE.toNanos(), REST_FACTOR * (System.nanoTime() - began))));
    }

    @Override
    public boolean hasCaughtUp() {
        return !moreWaiting;
    }

    // The table is looked up again and again, as a migration may swap it, hide its rows, or add the missing index.
    private PolledTable readCatalog() {
        PolledTable found = database.transaction(
                tx -> PolledTable.of(tx, capture, mark, Relation.find(tx, new TableName(capture.table()))));
        checkpoint.create(found.table(), found.indexNeeded());
        catalogDueAt = System.nanoTime() + CATALOG_INTERVAL;
        return found;
    }

    private void takeRows(Connection tx) throws SQLException {
        taken = 0;
        moreWaiting = false;
        Instant now = Sql.query(
                        tx,
                        TAKE_TURN,
                        row -> row.getBoolean(2) ? Sql.instant(row, "now") : Instant.EPOCH,
                        polled.table().oid())
                .get(0);
        if (now.equals(Instant.EPOCH)) {
            return;
        }
        Sql.Row<Waiting> read = row -> new Waiting(row.getLong(1), row.getString(2), row.getLong(3), row.getString(4));
        List<Waiting> waiting = Sql.query(tx, polled.lock(), read, (Object) waitingKeys.toArray(String[]::new));
        int keysBefore = waitingKeys.size();
        List<Waiting> rows = inTurn(waiting);
        taken = rows.size();
        boolean full = waiting.size() == Appender.MOST_ROWS
                || (!waiting.isEmpty() && waiting.get(waiting.size() - 1).bytes >= Appender.MOST_BYTES);
        moreWaiting = full && (taken > 0 || waitingKeys.size() > keysBefore);
        if (!full && taken == waiting.size() && waitingKeys.isEmpty()) {
            caughtUpAt = now;
        }
        if (!moreWaiting) {
            waitingKeys.clear();
        }
        if (taken > 0) {
            markAndAppend(tx, rows);
        }
    }

    /** The rows that this relay has locked, apart from those behind a row of their key that it could not lock. */
    private List<Waiting> inTurn(List<Waiting> waiting) {
        var rows = new ArrayList<Waiting>(waiting.size());
        for (Waiting row : waiting) {
            if (row.address == null && row.key != null) {
                waitingKeys.add(row.key);
            } else if (row.address != null && !waitingKeys.contains(row.key)) {
                rows.add(row);
            }
        }
        return rows;
    }

    private void markAndAppend(Connection tx, List<Waiting> rows) throws SQLException {
        long[] parts = rows.stream().mapToLong(Waiting::part).toArray();
        String[] addresses = rows.stream().map(Waiting::address).toArray(String[]::new);
        PgOutput.Shape shape = polled.mapping().columns().shape();
        var messages = new LogCopy.Row[rows.size()];
        int marked = 0;
        try (var statement = Sql.prepare(tx, polled.mark(), parts, addresses);
                var row = statement.executeQuery()) {
            while (row.next() && !row.getBoolean(2)) {
                var values = new byte[shape.names().size()][];
                for (int i = 0; i < values.length; i++) {
                    values[i] = row.getBytes(i + 3);
                }
                messages[row.getInt(1) - 1] = polled.mapping().map(shape, values);
                marked++;
            }
        }
        // A row that stays unsent would be appended again at every poll.
        if (marked < messages.length) {
            throw PolledTable.refusal(polled.table(), "a trigger or a policy keeps its rows from being marked");
        }
        for (LogCopy.Row message : messages) {
            appender.add(message);
        }
    }

    private void reportIfDue(Connection tx) throws SQLException {
        if (System.nanoTime() - reportDueAt >= 0) {
            checkpoint.polled(tx, caughtUpAt);
            waitingKeys.clear();
            reportDueAt = System.nanoTime() + REPORT_INTERVAL;
        }
    }
}
