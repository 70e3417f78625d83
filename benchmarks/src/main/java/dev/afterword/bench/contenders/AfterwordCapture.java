package dev.afterword.bench.contenders;

import dev.afterword.Capture;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Run;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A relay that takes the table's inserts in from the WAL. As Debezium's, a drain starts at its first batch. */
public final class AfterwordCapture extends EventTable {
    private static final String STORED =
            "select count(*) || ' ' || coalesce(max(seq), %1$d) from afterword.log where seq > %1$d";
    private static final String DISTINCT = "select count(distinct payload) from afterword.log";
    private static final int POLL_MILLIS = 10;

    private final Afterword afterword;
    private final Capture capture;
    private final boolean delivers;
    private long lastSeen;
    private int seen;

    private AfterwordCapture(Run run, UnaryOperator<Capture> settings, boolean delivers) {
        super(run);
        this.delivers = delivers;
        capture = settings.apply(Capture.of(run.url(), NAME));
        afterword = new Afterword(run).routing((relay, arrivals) -> {
            relay.capture(capture);
            if (delivers) {
                relay.route(Afterword.QUEUE, Afterword.recording(arrivals));
            }
        });
    }

    /** A row has arrived when the log has committed it. */
    public static AfterwordCapture intoTheLog(Run run) {
        return new AfterwordCapture(run, UnaryOperator.identity(), false);
    }

    /** A row has arrived when the same relay has handed it to a handler. */
    public static AfterwordCapture toAHandler(Run run, UnaryOperator<Capture> settings) {
        return new AfterwordCapture(run, settings, true);
    }

    /** The slot must exist before any backlog does. */
    @Override
    public void install() throws SQLException {
        createTable();
        afterword.install();
        afterword.outbox().relay().capture(capture).drain();
    }

    @Override
    public Session consume(Arrivals arrivals) throws SQLException, InterruptedException {
        long start = System.nanoTime();
        int rows = (int) run.number("select count(*) from " + NAME);
        int before = stored();
        Session relay = afterword.consume(arrivals);
        awaitStored(before + 1);
        Duration startUp = Duration.ofNanos(System.nanoTime() - start);
        if (!delivers) {
            awaitStored(rows);
            IntStream.range(before, rows).forEach(arrivals::record);
        }
        return new Session() {
            @Override
            public Duration startUp() {
                return startUp;
            }

            @Override
            public void awaitRecorded() throws Exception {
                relay.awaitRecorded();
            }

            @Override
            public void stop() throws Exception {
                relay.stop();
                Run.expect("different rows in the log", rows, (long) run.number(DISTINCT));
            }
        };
    }

    private void awaitStored(int rows) throws SQLException, InterruptedException {
        while (stored() < rows) {
            Thread.sleep(POLL_MILLIS);
        }
    }

    // It counts only the new rows, so that asking often costs little.
    private int stored() throws SQLException {
        String[] countAndLast = run.text(STORED.formatted(lastSeen)).split(" ", -1);
        seen += Integer.parseInt(countAndLast[0]);
        lastSeen = Long.parseLong(countAndLast[1]);
        return seen;
    }
}
