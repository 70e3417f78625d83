package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.Clusters;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The database of the user's table goes away in each of the ways that it can. */
class TableOutageTest {
    private final LocalPostgres server = LocalPostgres.start();
    private final TableFixture t = new TableFixture(new TestDatabase(server));
    private final Set<Integer> received = ConcurrentHashMap.newKeySet();

    @AfterEach
    void stop() {
        t.db.close();
        server.close();
    }

    /** With one attempt, so that an outage which spent it would show as a dead letter. */
    private Relay relayThrough(TcpProxy proxy) {
        DataSource pool = t.db.pool(config -> {
            config.setJdbcUrl(t.db.url().replace(":" + server.port(), ":" + proxy.port()));
            config.setConnectionTimeout(1000);
            config.setValidationTimeout(250);
        });
        Handler<Integer> handler = message -> received.add(message.payload());
        return t.start(
                TableFixture.on(pool).relay().lease(Duration.ofSeconds(2)),
                Route.to(NUMBERS, handler),
                Fixture.retry(1));
    }

    private TcpProxy proxyTo(LocalPostgres target) throws IOException {
        return t.db.closing(new TcpProxy(target.port()));
    }

    private void awaitFirstDelivery() {
        await().pollInterval(Duration.ofMillis(1)).until(() -> !received.isEmpty());
    }

    @Test
    void resumesAfterACrashAndShowsTheOutageMeanwhile() throws Exception {
        Relay relay = relayThrough(proxyTo(server));
        t.insert(0, 20_000);
        awaitFirstDelivery();

        Clusters.crash(server);
        await().until(() -> relay.health().databaseProblem() != null);
        assertThat(relay.health().running()).isTrue();
        server.resume();

        t.awaitCount("completed", 20_000);
        assertThat(received).hasSize(20_000);
        await().until(() -> relay.health().ready());
    }

    @Test
    void throwsAwayConnectionsToAStandbyAndSpendsNothingOnThem() throws Exception {
        t.insert(0, 100);
        var standby = t.db.closing(LocalPostgres.start());
        Clusters.follow(server, standby);
        TcpProxy proxy = proxyTo(standby);
        Relay relay = relayThrough(proxy);
        await().until(() -> relay.health().databaseProblem() != null);

        proxy.redirect(server.port());

        t.awaitCount("completed", 100);
        assertThat(t.count("attempts = 1 and error_message is null")).isEqualTo(100);
    }

    @Test
    void silentConnectionsHoldUpNoOtherRelayAndAreGivenUp() throws Exception {
        TcpProxy proxy = proxyTo(server);
        relayThrough(proxy);
        t.insert(0, 20_000);
        awaitFirstDelivery();

        proxy.silence();
        Relay other = relayThrough(proxyTo(server));
        t.awaitCount("completed", 20_000);
        other.close();

        t.insert(-1, 0);
        await().until(() -> received.contains(-1));
    }
}
