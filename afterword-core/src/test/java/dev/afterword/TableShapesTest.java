package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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
                create table jobs (id numeric, queue text, payload jsonb, status state, attempts integer,
                    processing_started_at timestamptz(0), dispatched_at timestamp not null, error_message varchar(8),
                    created_at timestamptz, tenant_no integer, prio integer)
                """);

        assertThatThrownBy(() -> on("jobs").relay().start())
                .hasMessageContainingAll(
                        "id is numeric, and must be a uuid",
                        "cannot hold the status 'completed' (it knows pending, processing, done)",
                        "priority (an integer) is missing (the nearest is 'prio')",
                        "failed_at (a timestamp) is missing",
                        "must keep milliseconds",
                        "dispatched_at must allow null",
                        "error_message must hold at least");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            alter table jobs add check (status in ('pending', 'processing', 'sent', 'failed'))     | status 'completed'
            alter table jobs add check (status ~ '^[pf]' )                                         | status 'completed'
            create domain d as text check (value <> 'failed'); alter table jobs alter status type d | status 'failed'
            alter table jobs alter status type varchar(9)                                          | status 'processing'
            create rule frozen as on update to jobs do instead nothing                             | the rule frozen
            """)
    void refusesATableThatCouldNotRecordAnOutcome(String change, String cause) {
        db.execute("create table jobs (" + COLUMNS + ");" + change);

        assertThatThrownBy(() -> on("jobs").relay().start()).hasMessageContaining(cause);
    }

    @Test
    void settingsNameOtherColumnsAndStatuses() {
        db.execute("""
                create table jobs (job uuid primary key, topic text, data json, dead text default 'it''s new', shift int,
                    size int, started timestamptz, sent timestamptz, died timestamptz, error text, first timestamptz)
                """);
        var columns = new HashMap<>(Map.of("id", "job", "queue", "topic", "payload", "data", "status", "dead"));
        columns.putAll(Map.of("priority", "shift", "attempts", "size", "processing-started-at", "started"));
        columns.putAll(
                Map.of("dispatchedAt", "sent", "failed_at", "died", "error_message", "error", "created_at", "first"));
        Outbox outbox = Outbox.builder(db.dataSource())
                .table("jobs")
                .columns(columns)
                .statuses(Map.of("pending", "it's new", "completed", "sent?"))
                .build();
        UUID id = outbox.fromTransaction(tx -> outbox.stage(tx, NUMBERS, 1));
        Relay.Builder relay = outbox.relay().route(NUMBERS, message -> {
            if (!message.replayed()) {
                throw new RejectedException("not yet");
            }
        });

        relay.drain();
        assertThat(outbox.admin().show(id).orElseThrow().message().error()).contains("not yet");
        outbox.admin().replay(Selection.deadLetters(), Replay.DEFAULT);
        relay.drain();

        assertThat(db.column("select dead from jobs")).containsExactly("sent?");
        assertThatThrownBy(() -> Outbox.builder(db.dataSource()).columns(Map.of("error", "e")))
                .hasMessageContaining("error_message");
    }

    @Test
    void rowSecurityThatIsTurnedOnLaterStopsTheRelayUntilItsRoleSeesAllRows() {
        String role = "relay_" + db.name();
        db.execute("create table jobs (" + COLUMNS + "); create role " + role + "; grant all on jobs to " + role);
        Outbox outbox = Outbox.builder(db.pool(pool -> pool.setConnectionInitSql("set role " + role)))
                .table("jobs")
                .build();
        Relay relay = db.closing(outbox.relay().route(NUMBERS, message -> {}).start());
        db.execute("alter table jobs enable row level security; create policy few on jobs using (priority = 7)");
        on("jobs").inTransaction(tx -> on("jobs").stage(tx, NUMBERS, 1));

        await().until(() -> String.valueOf(relay.health().databaseProblem()).contains("row-level security"));
        Throwable refusal = catchThrowable(() -> outbox.admin().status());
        db.execute(refusal.getMessage().replaceAll(".*`(.*)`.*", "$1"));

        await().until(() -> db.column("select status from jobs").contains("completed"));
    }

    @Test
    void rowsThatNoRelayWouldTakeAreReported() {
        db.execute("create unlogged table jobs (" + COLUMNS + ")");
        db.execute("""
                insert into jobs (id, queue, status, created_at) values
                    (gen_random_uuid(), 'a', null, now() - interval '1 hour'), (gen_random_uuid(), 'b', 'PENDING', now())
                """);

        assertThat(on("jobs").admin().status().lag()).isGreaterThan(Duration.ofMinutes(59));
        assertThat(on("jobs").admin().doctor().stream()
                        .filter(finding -> finding.level() == Admin.Finding.Level.PROBLEM)
                        .map(Admin.Finding::text)
                        .toList()
                        .toString())
                .contains("'PENDING' (1)", "unlogged");
    }

    @Test
    void worksInSimpleQueryModeAndUnderAPublicationOfAllTables() {
        db.execute(OutboxJobs.CREATE + "; create publication everything for all tables");
        Outbox outbox = TableFixture.on(db.pool(pool -> pool.addDataSourceProperty("preferQueryMode", "simple")));
        UUID id = outbox.fromTransaction(tx -> outbox.stage(tx, NUMBERS, 1));
        db.execute("update outbox_jobs set status = 'processing'");
        db.closing(outbox.relay()
                .route(NUMBERS, message -> {
                    if (!message.replayed()) {
                        throw new RejectedException("not yet");
                    }
                })
                .start());

        await().until(() -> outbox.admin().status().dead() == 1);
        assertThat(outbox.admin().dead(Selection.deadLetters(), null, 1).messages())
                .hasSize(1);
        outbox.admin().replay(Selection.deadLetters().withIds(List.of(id)), Replay.DEFAULT);

        await().until(() -> outbox.admin().prune(Duration.ZERO, null) == 1);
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
