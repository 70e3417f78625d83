package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.Clusters;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The database goes away in each of the ways that it can. */
class OutageTest {
    private final LocalPostgres server = LocalPostgres.start();
    private final Fixture f = new Fixture(new TestDatabase(server));
    private final Set<Integer> received = ConcurrentHashMap.newKeySet();

    @AfterEach
    void stop() {
        f.db.close();
        server.close();
    }

    private Outbox outboxAt(int port) {
        return Outbox.on(f.db.pool(config -> {
            config.setJdbcUrl(f.db.url().replace(":" + server.port(), ":" + port));
            config.setConnectionTimeout(1000);
            config.setValidationTimeout(250);
        }));
    }

    private Relay relayOf(Outbox outbox) {
        return f.start(outbox.relay()
                .lease(Duration.ofSeconds(2))
                .route(Route.to(NUMBERS, message -> received.add(message.payload()))
                        .with(Fixture.retry(1))));
    }

    private void stageEventually(Outbox outbox, int number) {
        await().ignoreExceptions().until(() -> outbox.fromTransaction(tx -> outbox.stage(tx, NUMBERS, number)) != null);
    }

    @Test
    void resumesAfterACrashAndShowsTheOutageMeanwhile() throws Exception {
        Outbox outbox = outboxAt(server.port());
        Relay relay = relayOf(outbox);
        f.outbox.stage(f.db.begin(), NUMBERS, -1);
        f.stage(5000, NUMBERS::message);

        Clusters.crash(server);
        await().until(() -> !relay.health().ready());
        assertThat(relay.health().running()).isTrue();
        server.resume();
        stageEventually(outbox, 5000);

        await().until(() -> received.size() >= 5001 && relay.health().ready());
        assertThat(received.stream().sorted()).isEqualTo(range(0, 5001));
    }

    @Test
    void messageOfAnAsynchronousWriterIsDurableBeforeItIsSent() throws Exception {
        f.db.execute("alter system set wal_writer_delay = '10s'");
        f.db.execute("alter system set synchronous_commit = off");
        f.db.execute("select pg_reload_conf()");
        Connection writer = f.db.begin();
        relayOf(Outbox.on(f.db.pool(config -> config.setConnectionInitSql("set synchronous_commit = off"))));
        for (int n = 0; n < 20; n++) {
            TestDatabase.execute(writer, "set local synchronous_commit = off");
            f.outbox.stage(writer, NUMBERS, n);
            writer.commit();
        }
        await().until(() -> received.size() == 20);

        Clusters.crash(server);
        server.resume();

        assertThat(TestDatabase.execute(server.dataSource(f.db.name()), "select count(*) from afterword.messages"))
                .containsExactly(20L);
    }

    @Test
    void leavesAStandbyForThePromotedPrimary() throws Exception {
        var standby = f.db.closing(LocalPostgres.start());
        Clusters.follow(server, standby);
        var proxy = f.db.closing(new TcpProxy(standby.port()));
        Relay relay = relayOf(outboxAt(proxy.port()));
        Outbox primary = outboxAt(server.port());
        await().until(() -> !relay.health().ready());
        stageEventually(primary, 1);

        proxy.redirect(server.port());
        await().until(() -> received.contains(1));

        proxy.redirect(standby.port());
        stageEventually(primary, 2);
        Clusters.crash(server);
        Clusters.promote(standby);
        stageEventually(outboxAt(standby.port()), 3);
        await().until(() -> received.containsAll(List.of(1, 2, 3)));
    }

    @Test
    void silentConnectionsHoldUpNoOtherRelayAndAreGivenUp() throws Exception {
        var proxy = f.db.closing(new TcpProxy(server.port()));
        relayOf(outboxAt(proxy.port()));
        f.stage(50_000, NUMBERS::message);
        await().pollInterval(Duration.ofMillis(1)).until(() -> !received.isEmpty());

        proxy.silence();
        Relay other = relayOf(f.outbox);
        f.awaitCount("completed", 50_000);
        other.close();

        f.stage(NUMBERS.message(-1));
        await().until(() -> received.contains(-1));
    }
}
