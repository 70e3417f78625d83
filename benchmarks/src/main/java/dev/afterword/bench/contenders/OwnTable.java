package dev.afterword.bench.contenders;

import dev.afterword.Outbox;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The status-column table that Node outboxes use, with its usual index, and two relays for it. */
public final class OwnTable implements Contender {
    /** Numbers from here up are of rows that wait behind the timed ones. */
    private static final int BEHIND = 100_000_000;

    private static final String CLAIM = """
            update outbox_jobs set status = 'processing', attempts = attempts + 1, processing_started_at = now()
            where id = any(array(
                select id from outbox_jobs where status = 'pending'
                order by priority desc, created_at limit 100 for update skip locked))
            returning id, payload
            """;
    private static final String MARK =
            "update outbox_jobs set status = 'completed', dispatched_at = now() where id = ?";

    private final Run run;
    private final int waitingBehind;
    private final String index;
    private final Relaying relay;

    private interface Relaying {
        Session start(Consumer<byte[]> handler) throws Exception;
    }

    private OwnTable(Run run, int waitingBehind, String priorityOrder, Relaying relay) {
        this.run = run;
        this.waitingBehind = waitingBehind;
        this.index = "create index on outbox_jobs (status, priority %s, created_at)".formatted(priorityOrder);
        this.relay = relay;
    }

    public static OwnTable afterword(Run run, int waitingBehind) {
        Outbox outbox = Outbox.builder(run.pool()).table("outbox_jobs").build();
        return new OwnTable(
                run,
                waitingBehind,
                "asc",
                handler -> Afterword.session(outbox.relay()
                        .route(Afterword.QUEUE, message -> handler.accept(message.payload()))
                        .start()));
    }

    /** Claims 100 rows, and marks them one by one. On the usual index, each claim sorts all that waits. */
    public static OwnTable textbook(Run run, int waitingBehind) {
        return new OwnTable(run, waitingBehind, "asc", handler -> startTextbook(run, handler));
    }

    /** The same relay at its best: with an index in the order of its claim, and nothing else waiting. */
    public static OwnTable textbookWithItsIndex(Run run) {
        return new OwnTable(run, 0, "desc", handler -> startTextbook(run, handler));
    }

    @Override
    public void install() throws SQLException {
        run.execute("""
                create type outbox_status as enum ('pending', 'processing', 'completed', 'failed');
                create table outbox_jobs (
                    id uuid not null, queue text not null, payload jsonb not null,
                    status outbox_status not null default 'pending',
                    priority integer not null default 0, attempts integer not null default 0,
                    processing_started_at timestamptz, dispatched_at timestamptz, failed_at timestamptz,
                    error_message text, created_at timestamptz not null default now())
                """);
        preload(BEHIND, BEHIND + waitingBehind);
        run.execute("alter table outbox_jobs add primary key (id);" + index);
    }

    /** A lower number is an older row. */
    @Override
    public void preload(int from, int to) throws SQLException {
        run.execute("""
                insert into outbox_jobs (id, queue, payload, created_at)
                select gen_random_uuid(), 'bench', %s::jsonb, now() - interval '1 hour' + n * interval '10 us'
                from generate_series(%d, %d) n
                """.formatted(Payloads.sql("n"), from, to - 1));
    }

    @Override
    public Session consume(Arrivals arrivals) throws Exception {
        return relay.start(payload -> {
            int number = Payloads.number(payload);
            if (number < BEHIND) {
                arrivals.record(number);
            }
        });
    }

    private static Session startTextbook(Run run, Consumer<byte[]> handler) {
        var stopped = new AtomicBoolean();
        Parallel loop = Parallel.start(1, thread -> {
            try (Connection connection = run.pool().getConnection();
                    var claim = connection.prepareStatement(CLAIM);
                    var mark = connection.prepareStatement(MARK)) {
                while (!stopped.get()) {
                    try (ResultSet rows = claim.executeQuery()) {
                        while (rows.next()) {
                            handler.accept(rows.getBytes(2));
                            mark.setObject(1, rows.getObject(1));
                            mark.executeUpdate();
                        }
                    }
                }
            }
        });
        return () -> {
            stopped.set(true);
            loop.join();
        };
    }
}
