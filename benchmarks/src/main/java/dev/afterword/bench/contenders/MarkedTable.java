package dev.afterword.bench.contenders;

import dev.afterword.Capture;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A hand-made outbox that marks its sent rows with a time and keeps them, with its best index, and two relays for it. */
public abstract class MarkedTable implements Contender {
    /** Numbers from here up are of rows that wait behind the timed ones. */
    private static final int BEHIND = 100_000_000;

    private static final String TAKE =
            "select id, payload from events where processed_at is null order by id limit 100 for update skip locked";
    private static final String MARK = "update events set processed_at = now() where id = ?";

    final Run run;
    private final int sent;
    private final int waitingBehind;

    private MarkedTable(Run run, int sent, int waitingBehind) {
        this.run = run;
        this.sent = sent;
        this.waitingBehind = waitingBehind;
    }

    /** Polls the table into the log, and hands each message to a handler. All that waits is timed. */
    public static MarkedTable afterword(Run run, int sent) {
        Afterword afterword = new Afterword(run)
                .routing((relay, arrivals) -> relay.capture(
                                Capture.polling("events", Capture.Mark.column("processed_at"))
                                        .withQueue(Afterword.QUEUE.name()))
                        .route(Afterword.QUEUE, Afterword.recording(arrivals)));
        return new MarkedTable(run, sent, 0) {
            @Override
            public void install() throws SQLException {
                super.install();
                afterword.install();
            }

            @Override
            public Session consume(Arrivals arrivals) {
                return afterword.consume(arrivals);
            }
        };
    }

    /**
     * Reads 100 rows, and handles and marks them one by one. Each mark commits by itself, as in {@link OwnTable}'s
     * textbook relay, unless the 100 share a transaction.
     */
    public static MarkedTable textbook(Run run, int sent, int waitingBehind, boolean oneTransaction) {
        return new MarkedTable(run, sent, waitingBehind) {
            @Override
            public Session consume(Arrivals arrivals) {
                var stopped = new AtomicBoolean();
                Parallel loop = Parallel.start(1, thread -> relayByTheBook(run, arrivals, stopped, oneTransaction));
                return () -> {
                    stopped.set(true);
                    loop.join();
                };
            }
        };
    }

    @Override
    public void install() throws SQLException {
        run.execute("""
                create table events (id bigint not null, payload jsonb not null, processed_at timestamptz);
                insert into events select -n, '{}', now() from generate_series(%d, 1, -1) n
                """.formatted(sent));
        preload(BEHIND, BEHIND + waitingBehind);
        run.execute("alter table events add primary key (id); create index on events (id) where processed_at is null");
    }

    @Override
    public void preload(int from, int to) throws SQLException {
        run.execute("insert into events select n, %s::jsonb from generate_series(%d, %d) n"
                .formatted(Payloads.sql("n"), from, to - 1));
    }

    private static void relayByTheBook(Run run, Arrivals arrivals, AtomicBoolean stopped, boolean oneTransaction)
            throws SQLException {
        try (Connection tx = run.pool().getConnection();
                var take = tx.prepareStatement(TAKE);
                var mark = tx.prepareStatement(MARK)) {
            tx.setAutoCommit(!oneTransaction);
            while (!stopped.get()) {
                try (ResultSet rows = take.executeQuery()) {
                    while (rows.next()) {
                        int number = Payloads.number(rows.getBytes(2));
                        if (number < BEHIND) {
                            arrivals.record(number);
                        }
                        mark.setLong(1, rows.getLong(1));
                        mark.executeUpdate();
                    }
                }
                if (oneTransaction) {
                    tx.commit();
                }
            }
        }
    }
}
