package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import dev.afterword.internal.store.Store;
import dev.afterword.testsupport.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A store in a database of its own, and the steps that its contract is written in. */
abstract class StoreHarness {
    static final Duration SHORT_LEASE = Duration.ofMillis(200);
    static final Duration HOUR = Duration.ofHours(1);
    static final RouteOptions SLOW_RETRY = RouteOptions.DEFAULT.withRetry(new RetryPolicy(3, HOUR, HOUR));

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    final Database database = new Database(db.dataSource(), Database.DEFAULT_SCHEMA);
    Outbox outbox;
    Admin admin;

    abstract void install();

    abstract Outbox outbox(DataSource source);

    abstract Store store();

    /** Where the status of each message can be read. */
    abstract String messages();

    @BeforeEach
    void setUp() {
        install();
        outbox = outbox(db.dataSource());
        admin = outbox.admin();
    }

    public List<UUID> stage(int count) {
        return stage(range(0, count).stream().map(NUMBERS::message).toList());
    }

    public List<UUID> stage(List<Draft> drafts) {
        return outbox.fromTransaction(tx -> outbox.stageAll(tx, drafts));
    }

    /** Stages up to ten dead letters. */
    List<UUID> kill(int count) {
        List<UUID> ids = stage(count);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(
                claim,
                List.of(),
                range(0, count).stream().map(n -> failed(claim, n, null)).toList())));
        return ids;
    }

    List<Message<Integer>> drain() {
        var received = new CopyOnWriteArrayList<Message<Integer>>();
        Handler<Integer> handler = received::add;
        outbox.relay()
                .route(Route.to(NUMBERS, handler).with(SLOW_RETRY.withConcurrency(1)))
                .drain();
        return received;
    }

    void start(Outbox on, RouteOptions options, Handler<Integer> handler) {
        db.closing(on.relay().route(Route.to(NUMBERS, handler).with(options)).start());
    }

    public Claims claims(Duration lease) {
        return store().claims(database, lease);
    }

    static List<Claim> claim(Claims claims, int count, long bytes) {
        var want = new ClaimRequest.Want(NUMBERS.name(), count, bytes, SLOW_RETRY);
        return claims.claim(new ClaimRequest(List.of(want), 1000, 8 << 20, true, HOUR))
                .claims();
    }

    static Claim claimOne(Claims claims) {
        return await().until(() -> claim(claims, 10, 1 << 20), found -> !found.isEmpty())
                .get(0);
    }

    static Settlement.Move failed(Claim claim, int index, Duration backoff) {
        return new Settlement.Failed(claim.items().get(index), backoff, 503, "busy: later", false);
    }

    StoredMessage stored(UUID id) {
        return admin.show(id).orElseThrow().message();
    }

    public long count(String status) {
        return db.count("select count(*) from " + messages() + " where status::text = ?", status);
    }

    void awaitCount(String status, long expected) {
        await().untilAsserted(() -> assertThat(count(status)).as(status).isEqualTo(expected));
    }
}
