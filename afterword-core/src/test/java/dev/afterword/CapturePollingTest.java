package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Capture.Mark;
import dev.afterword.admin.Admin;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Capture of a table that marks its sent rows. */
class CapturePollingTest {
    private static final String EVENTS = """
            create table events (id bigserial primary key, aggregate_id text, payload jsonb, processed_at timestamptz)
            """;

    @RegisterExtension
    final CaptureFixture f = new CaptureFixture(new TestDatabase());

    final TestDatabase db = f.db;
    final Capture events =
            Capture.polling("events", Mark.column("processed_at")).withQueue("numbers");

    static Stream<Arguments> shapes() {
        return Stream.of(
                Arguments.of("payload jsonb, \"sentAt\" timestamp", Mark.column("sent_at"), "\"sentAt\" = now()"),
                Arguments.of("payload text, done boolean", Mark.column("done"), "done = true"),
                Arguments.of(
                        "payload bytea, state text default 'init'",
                        Mark.status("state", "init", "done"),
                        "state = 'off'"),
                Arguments.of(
                        "payload json, state smallint not null default 0",
                        Mark.status("state", "0", "2"),
                        "state = 2"));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void unsentRowGoesOnceAndNoSentRowGoesAgain(String columns, Mark mark, String sent) {
        db.execute("create table t (id uuid default gen_random_uuid(), " + columns + ")");
        db.execute("insert into t (payload) values ('1'); update t set " + sent
                + "; insert into t (payload) values ('2')");
        Relay.Builder relay = f.relay(Capture.polling("t", mark).withQueue("numbers"));
        relay.drain();
        relay.drain();

        assertThat(f.payloads()).containsExactly("2");
    }

    @Test
    void twoRelaysDeleteAPartitionedBacklogOnceAndInOrder() {
        db.execute("""
                create table t (id bigserial, aggregateid text default 'k', payload jsonb) partition by hash (id);
                create table t0 partition of t for values with (modulus 2, remainder 0);
                create table t1 partition of t for values with (modulus 2, remainder 1);
                insert into t (payload) select to_jsonb(n) from generate_series(0, 17999) n
                """);
        Capture capture = Capture.polling("t", Mark.DELETE).withQueue("numbers");
        f.start(capture);
        f.start(capture);

        f.awaitNumbers(0, 18_000);
        assertThat(db.count("select count(*) from t")).isZero();
    }

    @Test
    void lockedRowHoldsItsKeyAloneAndCountsAsLag() throws SQLException {
        db.execute(EVENTS);
        db.execute(
                "insert into events (aggregate_id, payload) select 'k', to_jsonb(n) from generate_series(0, 8999) n");
        db.execute("insert into events (aggregate_id, payload) values ('other', '-1')");
        Connection holder = db.begin();
        TestDatabase.execute(holder, "select id from events where payload = '0' for update");
        f.start(events);

        await().until(() -> f.outbox.admin().status().lag().compareTo(Duration.ofSeconds(2)) > 0);
        assertThat(f.payloads()).containsExactly("-1");
        holder.commit();

        f.awaitNumbers(-1, 9000);
        await().until(() -> f.outbox.admin().status().slots().get(0).lag().isZero());
    }

    @Test
    void rowStaysUnsentWhileTheLogRefusesIt() {
        db.execute(EVENTS);
        Relay relay = f.start(events);
        db.execute("alter table afterword.log add constraint refuse check (payload <> '0')");
        db.execute("insert into events (payload) values ('0')");

        await().until(() -> String.valueOf(relay.health().captureProblem()).contains("refuse"));
        assertThat(db.count("select count(processed_at) from events")).isZero();
        db.execute("alter table afterword.log drop constraint refuse");

        f.awaitNumbers(0, 1);
        await().until(() -> f.outbox.admin().status().slots().get(0).problem() == null);
    }

    @Test
    void columnsBecomeTopicTenantHeadersAndTombstones() {
        db.execute("""
                create table t (id serial, kind text, org integer, k uuid, trace text, extra text, payload jsonb);
                insert into t (kind, org, k, trace, extra, payload) values
                    ('Shop.Orders+Paid, Shop', 7, null, '00-ab-cd-01', '{"a": "b", "n": 1, "none": null}', '1'),
                    ('shop.Orders$Gone', null, gen_random_uuid(), null, e'#Mon\\ntraceparent=00-ef-01-01\\n', null)
                """);
        f.outbox.subscribe(Subscription.of("all", "*"));
        f.relay(Capture.polling("t", Mark.DELETE)
                        .withTopicColumn("kind")
                        .withTenantColumn("org")
                        .withKeyColumn("k")
                        .withHeader("traceparent", "trace")
                        .withHeader("row-id", "id")
                        .withHeadersColumn("extra")
                        .withTombstones(true))
                .drain();

        assertThat(f.received)
                .satisfiesExactlyInAnyOrder(
                        paid -> {
                            assertThat(Stream.of(paid.queue(), paid.topic(), paid.tenant()))
                                    .containsExactly("all", "Shop.Orders+Paid, Shop", "7");
                            assertThat(paid.headers())
                                    .isEqualTo(Map.of("a", "b", "n", "1", "traceparent", "00-ab-cd-01", "row-id", "1"));
                        },
                        gone -> {
                            assertThat(gone.payload()).isEmpty();
                            assertThat(gone.headers())
                                    .isEqualTo(Map.of(
                                            "traceparent",
                                            "00-ef-01-01",
                                            "row-id",
                                            "2",
                                            "afterword-tombstone",
                                            "true"));
                        });
    }

    @Test
    void largeObjectsContentIsSentAndAMissingOneIsADeadLetter() {
        db.execute("""
                create table t (id serial, payload oid);
                insert into t (payload) values (lo_from_bytea(0, '{"n": "é"}')), (1)
                """);
        Relay.Drained drained =
                f.relay(Capture.polling("t", Mark.DELETE).withQueue("numbers")).drain();

        assertThat(f.payloads()).containsExactly("{\"n\": \"é\"}");
        assertThat(drained.dead()).isOne();
    }

    @Test
    void doctorPrintsTheIndexUntilItIsThere() {
        db.execute(EVENTS);
        f.relay(events).drain();
        List<Admin.Finding> advice = indexFindings();
        assertThat(advice)
                .singleElement()
                .extracting(Admin.Finding::remedy)
                .asString()
                .contains("(id) where processed_at is null");

        db.execute(advice.get(0).remedy());
        f.relay(events).drain();

        assertThat(indexFindings()).isEmpty();
        assertThat(f.outbox.removeCapture(events)).isTrue();
        assertThat(f.outbox.admin().status().slots()).isEmpty();
    }

    @Test
    void followsATableThatIsSwappedInOverSimpleQueries() {
        db.execute(EVENTS);
        var received = new CopyOnWriteArrayList<String>();
        db.closing(Outbox.on(db.pool(pool -> pool.addDataSourceProperty("preferQueryMode", "simple")))
                .relay()
                .capture(events)
                .route(OutboxQueue.raw("numbers"), message -> received.add(new String(message.payload(), UTF_8)))
                .start());
        db.execute("alter table events rename to old; create table events (like old including all)");
        db.execute("insert into events (aggregate_id, payload) values ('k', '5')");

        await().until(() -> received.equals(List.of("5")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            alter table events rename processed_at to processed_on       | the nearest is 'processed_on'
            alter table events alter processed_at set default now()      | no row would be unsent
            alter table events alter processed_at type text              | neither a timestamp nor a boolean
            alter table events set unlogged                              | unlogged
            create rule keep as on update to events do instead nothing   | the rule keep
            create function no() returns trigger language plpgsql as 'begin return old; end'; create trigger no before update on events for each row execute function no() | from being marked
            """)
    void tableThatCannotWorkIsRefusedAtTheStart(String change, String cause) {
        db.execute(EVENTS + "; insert into events (payload) values ('0');" + change);

        assertThatThrownBy(() -> f.start(events)).hasMessageContaining(cause);
        assertThat(db.count("select count(*) from afterword.messages")).isZero();
    }

    private List<Admin.Finding> indexFindings() {
        return f.outbox.admin().doctor().stream()
                .filter(finding -> finding.check().equals("index"))
                .toList();
    }
}
