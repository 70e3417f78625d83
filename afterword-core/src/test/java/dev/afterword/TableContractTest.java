package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.table.TableName;
import dev.afterword.internal.table.TableSettings;
import dev.afterword.internal.table.TableStore;
import dev.afterword.testsupport.OutboxJobs;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The contract on the usual table, and what comes of sharing that table with other programs. */
class TableContractTest extends StoreContract {
    private static final String INSERT = "insert into outbox_jobs (id, queue, payload) ";

    @Override
    void install() {
        db.execute(OutboxJobs.CREATE);
    }

    @Override
    Outbox outbox(DataSource source) {
        return Outbox.builder(source).table(OutboxJobs.NAME).build();
    }

    @Override
    Store store() {
        return new TableStore(database, new TableName(OutboxJobs.NAME), TableSettings.NONE);
    }

    @Override
    String messages() {
        return OutboxJobs.NAME;
    }

    @Test
    void createsNothingAndPrunesNothingUnasked() {
        long relations = db.count("select count(*) from pg_class");
        db.execute("insert into outbox_jobs (id, queue, payload, status, dispatched_at)"
                + " values (gen_random_uuid(), 'numbers', '1', 'completed', '2001-01-01')");
        stage(1);
        start(outbox, RouteOptions.DEFAULT, message -> {});

        awaitCount("completed", 2);
        assertThat(admin.status().relaysKnown()).isFalse();
        assertThatThrownBy(() -> admin.pause("numbers")).hasMessageContaining("migrate");
        assertThatThrownBy(() -> outbox.relay()
                        .route(OutboxQueue.raw("*"), message -> {})
                        .archiver(batch -> {})
                        .start())
                .hasMessageContainingAll("archiver", "migrate");
        assertThat(db.count("select count(*) from pg_class")).isEqualTo(relations);
        assertThat(store().defaultRetention()).isNull();
    }

    @Test
    void patternServesAnyNameThatOtherProgramsInsert() {
        var queues = new ConcurrentLinkedQueue<String>();
        db.closing(outbox.relay()
                .route(OutboxQueue.raw("*"), message -> queues.add(message.queue()))
                .start());
        List<String> names = List.of("Order Receipts", "é'\"\\{,}?", "NULL", "");
        names.forEach(name -> db.execute(INSERT + "values (gen_random_uuid(), ?, '{}')", name));

        awaitCount("completed", names.size());
        assertThat(queues).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void rowsWithOddTimesAndNewPrioritiesAreFoundWhileTheRelayRuns() {
        start(outbox, RouteOptions.DEFAULT, message -> {});
        db.execute("""
                insert into outbox_jobs (id, queue, payload, priority, created_at)
                select gen_random_uuid(), 'numbers', '1', priority, at::timestamptz
                from unnest(array[0, 3, 2147483647]) priority,
                    unnest(array['1999-01-01', '2999-01-01', 'infinity', '-infinity', 'now']) at
                """);

        awaitCount("completed", 15);
    }

    @Test
    void claimNeverPassesItsLimitOnStaleStatistics() {
        db.execute(INSERT + "values (gen_random_uuid(), 'numbers', '0'); analyze outbox_jobs");
        db.execute(INSERT + "select gen_random_uuid(), 'numbers', '1' from generate_series(1, 10000)");
        DataSource loops = db.pool(
                config -> config.setConnectionInitSql(
                        "set enable_hashjoin = off; set enable_mergejoin = off; set enable_hashagg = off; set enable_material = off"));

        claim(store().claims(new Database(loops, "afterword"), HOUR), 10, 1 << 20);
        assertThat(count("processing")).isEqualTo(10);
    }

    @Test
    void oneClaimKeepsToEachQueuesShareAndToTheTotal() {
        db.execute(INSERT
                + "select gen_random_uuid(), 'q' || n % 4, to_jsonb(repeat('x', 1000)) from generate_series(1, 400) n");
        List<ClaimRequest.Want> wants = List.of(
                new ClaimRequest.Want("q0", 5, 1 << 20, SLOW_RETRY),
                new ClaimRequest.Want("q1", 100, 9500, SLOW_RETRY),
                new ClaimRequest.Want("q2", 100, 1 << 20, SLOW_RETRY),
                new ClaimRequest.Want("q3", 100, 1 << 20, SLOW_RETRY));

        assertThat(claims(HOUR)
                        .claim(new ClaimRequest(wants, 1000, 34_800, true, HOUR))
                        .claims())
                .extracting(claim -> claim.queue() + ": " + claim.items().size())
                .containsExactly("q0: 5", "q1: 10", "q2: 20");
        assertThat(count("processing")).isEqualTo(35);
    }

    @Test
    void sharesTheTableWithARelayThatClaimsTheTextbookWay() {
        stage(3000);
        var received = new ConcurrentLinkedQueue<Object>();
        start(outbox, RouteOptions.DEFAULT.withConcurrency(2), message -> {
            received.add(message.id());
            LockSupport.parkNanos(200_000);
        });
        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            List<Object> ids = db.column("""
                    update outbox_jobs set status = 'processing', processing_started_at = now(), attempts = attempts + 1
                    where id = any (array(select id from outbox_jobs
                        where status = 'pending' or status = 'processing' and processing_started_at < now() - interval '30s'
                        order by priority desc, created_at limit 100 for update skip locked))
                    returning id
                    """);
            received.addAll(ids);
            ids.forEach(id -> db.execute("update outbox_jobs set status = 'completed' where id = ?", id));
            return count("completed") == 3000;
        });

        assertThat(Set.copyOf(received)).hasSize(3000).hasSameSizeAs(received);
    }

    @Test
    void takesUpWhereAnotherRelayLeftOff() {
        db.execute("""
                insert into outbox_jobs (id, queue, payload, status, attempts, processing_started_at)
                select gen_random_uuid(), 'numbers', to_jsonb(n), status::outbox_status, attempts, now() - ago::interval
                from (values (1, 'processing', 2, '31s'), (2, 'processing', 1, '1s'), (3, 'pending', 1, '61min'),
                    (4, 'pending', 1, '50min'), (5, 'pending', 2, null), (6, 'processing', 0, '1day')) given (n, status, attempts, ago)
                """);

        assertThat(drain())
                .extracting(message -> message.payload() + " on attempt " + message.attempt())
                .containsExactlyInAnyOrder("1 on attempt 2", "3 on attempt 2", "5 on attempt 3", "6 on attempt 1");
    }

    @Test
    void rowThatAUserDeletesInFlightDoesNotCostTheOthersTheirLease() {
        List<UUID> ids = stage(2);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        db.execute("delete from outbox_jobs where id = ?", ids.get(0));

        assertThat(claims.renew(List.of(claim))).isEmpty();
        claims.settle(List.of(new Settlement(claim, claim.items(), List.of())));
        assertThat(count("completed")).isOne();
    }

    @Test
    void rowsThatMoveInFlightAreStillToldApart() {
        List<UUID> ids = stage(3);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        db.execute("update outbox_jobs set payload = payload where id = ?", ids.get(0));
        db.execute("vacuum full outbox_jobs");

        assertThat(claims.settle(List.of(new Settlement(claim, claim.items().subList(0, 2), List.of()))))
                .isEmpty();
        assertThat(db.column("select id from outbox_jobs where status = 'processing'"))
                .containsExactly(ids.get(2));
    }

    @Test
    void refusesByNameWhatTheTableCannotHoldAndLeavesTheTransactionUsable() throws SQLException {
        Connection tx = db.begin();
        Draft draft = NUMBERS.message(1);
        var raw = OutboxQueue.raw("numbers");
        Map.of(
                        "for a key", draft.withKey("k"),
                        "a dedupe key", draft.withDedupeKey("k"),
                        "a delay", draft.withDelay(HOUR),
                        "a delivery time", draft.withDeliverAt(Instant.now()),
                        "headers", draft.withHeader("a", "b"),
                        "a priority below 0", draft.withPriority(-1),
                        "a content type", raw.message(new byte[1]).withContentType("image/png"),
                        "a NUL", raw.message("{\"a\\u0000\": 1}".getBytes(UTF_8)),
                        "surrogate", raw.message("[\"\\ud83d\"]".getBytes(UTF_8)))
                .forEach((name, refused) -> assertThatThrownBy(() -> outbox.stage(tx, refused))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(name));

        Outbox traced = Outbox.builder(db.dataSource())
                .table(OutboxJobs.NAME)
                .headers(() -> Map.of("traceparent", "00"))
                .build();
        traced.stage(tx, raw.message("[\"\\ud83d\\ude00\\\\u0000\"]".getBytes(UTF_8)));
        tx.commit();
        assertThat(db.column("select payload ->> 0 from outbox_jobs")).containsExactly("😀\\u0000");
    }

    @Test
    void causesOfOtherProgramsErrorsAreOneLineAndNeverEmpty() {
        kill(1);
        db.execute("""
                insert into outbox_jobs (id, queue, payload, status, error_message)
                select gen_random_uuid(), 'q', '1', 'failed', unnest(array[null, ?])
                """, "bounced\n at send (mail.js:7)");

        assertThat(admin.causes(Selection.deadLetters()))
                .extracting("cause")
                .containsExactly("503", "bounced", "unknown");
        assertThat(admin.discard(Selection.deadLetters().withCause("unknown")).messages())
                .isOne();
    }

    @Test
    void largestPayloadArrivesWhole() {
        var text = OutboxQueue.of("text", String.class);
        String largest = "x".repeat((8 << 20) - 2);
        stage(List.of(text.message(largest)));
        assertThatThrownBy(() -> stage(List.of(text.message(largest + "x")))).hasMessageContaining("8 MiB");
        var lengths = new CopyOnWriteArrayList<Integer>();

        outbox.relay()
                .route(text, message -> lengths.add(message.payload().length()))
                .drain();

        assertThat(lengths).containsExactly(largest.length());
    }

    @Test
    void doctorPrintsIndexesThatSatisfyIt() {
        Supplier<Admin.Finding> index = () -> admin.doctor().stream()
                .filter(finding -> finding.check().equals("index"))
                .findAny()
                .orElseThrow();
        assertThat(index.get().text()).contains("serves claims");
        db.execute("drop index outbox_jobs_status_priority_created_at_idx");
        assertThat(index.get().text()).contains("No index");

        Pattern.compile(";").splitAsStream(index.get().remedy()).forEach(db::execute);
        assertThat(index.get().level()).isEqualTo(Admin.Finding.Level.OK);
        assertThat(admin.doctor()).noneMatch(finding -> finding.level() == Admin.Finding.Level.PROBLEM);
        stage(3);
        assertThat(drain()).hasSize(3);
    }
}
