package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables as people really declare and name them. */
class TableShapesTest {
    private static final String COLUMNS = """
            id uuid, queue varchar(100), payload json, status varchar(20) default 'pending', priority smallint,
            attempts bigint, processing_started_at timestamptz(3), dispatched_at timestamptz(3),
            failed_at timestamptz(3), error_message text, created_at timestamptz(3)
            """;

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "My App"."OutboxJob" | My App.OutboxJob
            "My App"."OutboxJob" | "My App"."OutboxJob"
            public.jobs          | PUBLIC.Jobs
            "order"              | order
            "a.""b?; %s {x} 'c"  | "a.""b?; %s {x} 'c"
            """)
    void findsTheTableHoweverItsNameIsWritten(String declared, String typed) {
        db.execute("create schema \"My App\"; create table " + declared + " (" + COLUMNS + ")");
        Outbox outbox = on(typed);
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, 1));

        assertThat(outbox.relay().route(NUMBERS, message -> {}).drain().delivered())
                .isOne();
        assertThat(db.column("select status from " + declared)).containsExactly("completed");
    }

    @Test
    void namesATableThatIsMissingOrAmbiguous() {
        db.execute("create table \"Jobs\" (" + COLUMNS + "); create table jobs (" + COLUMNS + ")");

        assertThatThrownBy(() -> on("job").relay().start()).hasMessageContaining("There is no table job");
        assertThatThrownBy(() -> on("Jobs").relay().start()).hasMessageContaining("public.\"Jobs\" or public.jobs");
        assertThatThrownBy(() -> on("a.b.c")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void namesEveryColumnThatIsMissingOrUnfit() {
        db.execute("""
                create type state as enum ('pending', 'processing', 'done');
                create table jobs (id bigint, queue text, payload jsonb, status state, attempts integer,
                    processing_started_at timestamptz(0), dispatched_at timestamp, error_message varchar(80),
                    created_at timestamptz)
                """);

        assertThatThrownBy(() -> on("jobs").relay().start())
                .hasMessageContainingAll(
                        "id is int8, and must be uuid",
                        "lacks the value 'completed'",
                        "priority (integer) is missing",
                        "failed_at (timestamptz) is missing",
                        "must keep milliseconds",
                        "dispatched_at is timestamp,",
                        "error_message has a limit");
    }

    @Test
    void rowWithNullsWhereDefaultsBelongIsDeliveredFromAPartitionedTable() {
        db.execute("create table jobs (" + COLUMNS + ", primary key (id)) partition by hash (id)");
        for (int part = 0; part < 2; part++) {
            db.execute("create table jobs_%d partition of jobs for values with (modulus 2, remainder %1$d)"
                    .formatted(part));
        }
        db.execute("insert into jobs (id, queue) select gen_random_uuid(), 'numbers' from generate_series(1, 20)");
        var payloads = new CopyOnWriteArrayList<String>();
        on("jobs")
                .relay()
                .route(OutboxQueue.raw("numbers"), message -> payloads.add(new String(message.payload(), UTF_8)))
                .drain();

        assertThat(payloads).hasSize(20).containsOnly("null");
        assertThat(db.column("select distinct status from jobs")).containsExactly("completed");
    }

    @Test
    void copyKeepsTheUsersOwnColumns() {
        db.execute("create table jobs (" + COLUMNS
                + ", \"Tenant\" text not null, n serial unique, twice int generated always as (n * 2) stored)");
        db.execute(
                "insert into jobs (id, queue, payload, status, \"Tenant\") values (gen_random_uuid(), 'q', '1', 'failed', 'acme')");
        on("jobs").admin().replay(Selection.deadLetters(), Replay.DEFAULT.asNew(true));

        assertThat(db.column("select concat_ws(' ', status, \"Tenant\", twice) from jobs"))
                .containsExactly("pending acme 4");
    }

    @Test
    void triggerThatWritesToTheRowAgainHidesNothing() {
        db.execute("create table jobs (" + COLUMNS + ", writes integer default 0)");
        db.execute("""
                create function count_writes() returns trigger language plpgsql as $$
                begin update jobs set writes = writes + 1 where id = new.id; return null; end $$;
                create trigger count_writes after update of status on jobs for each row execute function count_writes()
                """);
        Outbox outbox = on("jobs");
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, 1));
        outbox.relay().route(NUMBERS, message -> {}).drain();

        assertThat(db.column("select status || writes from jobs")).containsExactly("completed2");
    }

    private Outbox on(String table) {
        return Outbox.builder(db.dataSource()).table(table).build();
    }
}
