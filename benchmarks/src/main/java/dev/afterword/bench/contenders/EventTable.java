package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;

/** The outbox table of Debezium's convention, for whoever reads it from the WAL. */
public abstract class EventTable implements Contender.Staging {
    static final String NAME = "outboxevent";

    private static final String INSERT = "insert into outboxevent values (gen_random_uuid(), 'bench', %s, 'Paid', %s)";

    final Run run;

    EventTable(Run run) {
        this.run = run;
    }

    final void createTable() throws SQLException {
        run.execute("""
                create table outboxevent (
                    id uuid primary key, aggregatetype text not null, aggregateid text not null, type text not null,
                    payload jsonb)
                """);
    }

    @Override
    public final void stage(Connection tx, int number) throws SQLException {
        try (var insert = tx.prepareStatement(INSERT.formatted("?", "?::jsonb"))) {
            insert.setString(1, Integer.toString(number));
            insert.setString(2, Payloads.text(number));
            insert.executeUpdate();
        }
    }

    /** One transaction for each message, as an application writes them: decoding pays for each commit. */
    @Override
    public final void preload(int from, int to) throws SQLException {
        run.execute("""
                do $$ begin
                    for n in %d..%d loop
                        set local synchronous_commit = off;
                        %s;
                        commit;
                    end loop;
                end $$
                """.formatted(from, to - 1, INSERT.formatted("n", Payloads.sql("n") + "::jsonb")));
    }
}
