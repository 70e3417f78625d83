package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.afterword.Capture;
import dev.afterword.Outcome;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

class AlertsTest {
    @RegisterExtension
    final Shop shop = new Shop();

    final List<String> posts = new CopyOnWriteArrayList<>();
    final List<String> ids = new CopyOnWriteArrayList<>();
    final AtomicInteger refusals = new AtomicInteger();
    URI hook;

    @BeforeEach
    void startTheChat() throws IOException {
        var chat = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        chat.createContext("/", exchange -> {
            boolean refused = refusals.getAndDecrement() > 0;
            var body = JsonMapper.shared().readTree(exchange.getRequestBody());
            ids.add(body.get("id").asString());
            if (!refused) {
                posts.add(body.get("text").asString());
            }
            exchange.sendResponseHeaders(refused ? 500 : 200, -1);
            exchange.close();
        });
        chat.start();
        shop.db.closing(() -> chat.stop(0));
        hook = URI.create("http://127.0.0.1:" + chat.getAddress().getPort() + "/secret");
    }

    private Alerts watch(Admin admin, long maxDead) {
        return shop.db.closing(Alerts.builder(admin)
                .maxLag(Duration.ofMillis(300))
                .maxDead(maxDead)
                .webhook(hook)
                .start());
    }

    private void awaitFiring(int count) {
        await().during(Duration.ofMillis(600))
                .until(() -> shop.db.count("select count(*) from afterword.alert") == count
                        && shop.db.count("select count(*) from afterword.alert_notice") == 0);
    }

    @Test
    void lagFiresOnceAndRecoversOnceWithNoRelayAndThreeWatchers() {
        IntStream.range(0, 3).forEach(i -> watch(shop.outbox.admin(), 0));
        shop.stage(1, i -> Shop.queue("prints").message("private"));
        awaitFiring(1);
        shop.drain("prints", Outcome.delivered());
        awaitFiring(0);

        assertThat(posts)
                .satisfiesExactly(
                        text -> assertThat(text)
                                .contains("alert: The lag of prints", "limit of 300ms", "No live relay"),
                        text -> assertThat(text).contains("recovered: The lag of prints"));
        assertThat(shop.db.count("select count(*) from afterword.messages")).isEqualTo(1);
    }

    @Test
    void deadLettersFireAfterTheChatIsBackAndAnotherLimitDoesNotTakeThatBack() {
        shop.dead("prints", 2, 500, "private");
        refusals.set(2);
        watch(shop.admin, 1);
        watch(shop.admin, 5);
        awaitFiring(1);
        shop.admin.discard(Selection.deadLetters());
        awaitFiring(0);

        assertThat(posts)
                .containsExactly(
                        "Afterword alert: Dead letters in prints: 2, over the limit of 1.",
                        "Afterword recovered: Dead letters in prints: 0, back within the limit of 1.");
    }

    @Test
    void aDatabaseThatCannotBeReadIsAnAlert() {
        shop.db.execute("alter schema afterword rename to away");
        watch(shop.admin, 0);
        await().until(() -> posts.size() == 1);
        shop.db.execute("alter schema away rename to afterword");

        await().untilAsserted(() -> assertThat(posts)
                .satisfiesExactly(
                        text -> assertThat(text).contains("cannot be read"),
                        text -> assertThat(text).contains("read again")));
    }

    @Test
    void aDatabaseThatGoesSilentIsAnAlert() throws Exception {
        Connection blocker = shop.db.begin();
        TestDatabase.execute(blocker, "lock afterword.schema_version");
        watch(shop.admin, 0);
        await().until(() -> posts.size() == 1);
        blocker.rollback();

        await().untilAsserted(() -> assertThat(posts)
                .satisfiesExactly(
                        text -> assertThat(text).contains("does not answer"),
                        text -> assertThat(text).contains("read again")));
    }

    @Test
    void aCaptureThatNoRelayRunsIsAnAlertAndAFinding() {
        shop.db.execute(
                "create table outboxevent (id uuid primary key, aggregatetype text, aggregateid text, type text, payload jsonb)");
        Capture capture = Capture.of(shop.db.url(), "outboxevent");
        shop.outbox
                .relay()
                .capture(capture)
                .route(Shop.queue("prints"), message -> {})
                .start()
                .close();
        watch(shop.admin, 0);
        awaitFiring(1);
        assertThat(shop.admin.doctor())
                .anyMatch(finding ->
                        finding.check().equals("capture") && finding.text().contains("behind"));

        shop.outbox.removeCapture(capture);

        awaitFiring(0);
        assertThat(posts)
                .satisfiesExactly(
                        text -> assertThat(text).contains("alert: The lag of the capture slot"),
                        text -> assertThat(text).contains("recovered"));
    }

    @Test
    void aWrongUrlIsRefusedWithoutBeingShown() {
        assertThatThrownBy(() -> Alerts.builder(shop.admin).webhook(URI.create("ftp://127.0.0.1/secret")))
                .hasMessageContaining("http")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(Alerts.builder(shop.admin)::start).hasMessageContaining("need a webhook");
    }

    @Test
    void anEpisodeDuringTheChatsOutageIsToldAfterwardsAndEachPostKeepsItsId() {
        refusals.set(Integer.MAX_VALUE);
        shop.dead("prints", 1, 500, "private");
        watch(shop.admin, 0);
        await().until(() -> ids.size() >= 2);
        shop.admin.discard(Selection.deadLetters());
        await().until(() -> shop.db.count("select count(*) from afterword.alert") == 0);
        refusals.set(0);
        awaitFiring(0);

        assertThat(posts)
                .satisfiesExactly(
                        text -> assertThat(text).contains("alert: Dead letters"),
                        text -> assertThat(text).contains("recovered: Dead letters"));
        assertThat(Set.copyOf(ids)).hasSize(2);
    }

    @Test
    void anAlertWhoseLimitIsRaisedWhileItFiresIsResolved() {
        shop.dead("prints", 2, 500, "private");
        Alerts strict = watch(shop.admin, 0);
        awaitFiring(1);
        strict.close();
        watch(shop.admin, 5);
        awaitFiring(0);

        assertThat(posts).hasSize(2).last().asString().contains("recovered", "within the limit of 5");
    }
}
