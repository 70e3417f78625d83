package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.IntStream;

/** An outbox written by hand: an insert, a read by range and a truncate. No outbox on this database can do less. */
public final class PlainTable implements Contender.Bulk {
    private static final int PAGE = 5_000;

    private final Run run;
    private long read;

    public PlainTable(Run run) {
        this.run = run;
    }

    @Override
    public void install() throws SQLException {
        run.execute("""
                create table outbox (
                    seq bigint generated always as identity primary key,
                    id uuid not null default gen_random_uuid(),
                    queue text not null,
                    created_at timestamptz not null default now(),
                    payload text not null)
                """);
    }

    @Override
    public void stage(Connection tx, int number) throws SQLException {
        try (var insert = tx.prepareStatement("insert into outbox (queue, payload) values ('bench', ?)")) {
            insert.setString(1, Payloads.text(number));
            insert.executeUpdate();
        }
    }

    @Override
    public void stageAll(Connection tx, int from, int to) throws SQLException {
        try (var insert = tx.prepareStatement("insert into outbox (queue, payload) select 'bench', unnest(?)")) {
            insert.setObject(
                    1, IntStream.range(from, to).mapToObj(Payloads::text).toArray(String[]::new));
            insert.executeUpdate();
        }
    }

    @Override
    public void prune() throws SQLException {
        run.execute("truncate outbox");
    }

    @Override
    public String stored() {
        return "select from outbox";
    }

    @Override
    public void preload(int from, int to) throws SQLException {
        run.execute("insert into outbox (queue, payload) select 'bench', %s from generate_series(%d, %d) n"
                .formatted(Payloads.sql("n"), from, to - 1));
    }

    @Override
    public Session consume(Arrivals arrivals) throws SQLException {
        try (Connection connection = run.pool().getConnection();
                var page = connection.prepareStatement("select id, payload from outbox where seq > ? and seq <= ?")) {
            long last = (long) run.number("select max(seq) from outbox");
            for (; read < last; read = Math.min(last, read + PAGE)) {
                page.setLong(1, read);
                page.setLong(2, read + PAGE);
                try (ResultSet rows = page.executeQuery()) {
                    while (rows.next()) {
                        arrivals.record(rows.getBytes(2));
                    }
                }
            }
        }
        return () -> {};
    }
}
