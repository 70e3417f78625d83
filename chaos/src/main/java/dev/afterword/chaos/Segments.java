package dev.afterword.chaos;

import dev.afterword.Outbox;
import dev.afterword.Topic;
import dev.afterword.testsupport.TestDatabase;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes pruning retire whole segments of the log during a run, and counts them. Only large segments are retired, so it
 * pads the log with messages that nobody subscribes to. The run's own messages lie between those, and must survive.
 */
final class Segments {
    private static final Topic<Integer> PADDING = Topic.of("padding", Integer.class);
    private static final int MESSAGES = 20_000;
    private static final int RING = 8;
    // TRUNCATE gives a table a new file.
    private static final String FILES =
            "select pg_relation_filenode('afterword.log_' || n) from generate_series(0, ?) n";

    private final Outbox outbox;
    private final Set<Object> files = ConcurrentHashMap.newKeySet();

    Segments(Outbox outbox) {
        this.outbox = outbox;
    }

    void pad() throws SQLException, InterruptedException {
        outbox.inTransaction(tx -> files.addAll(TestDatabase.execute(tx, FILES, RING - 1)));
        outbox.inTransaction(tx -> outbox.stageAll(tx, Collections.nCopies(MESSAGES, PADDING.message(0))));
        Thread.sleep(5000);
    }

    long retired() {
        return Math.max(0, files.size() - RING);
    }
}
