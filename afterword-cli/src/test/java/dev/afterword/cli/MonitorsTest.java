package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MonitorsTest extends WithCli {
    private static final LocalPostgres SERVER = LocalPostgres.start();
    private static final String TOKEN = "a-token-of-our-own-choosing";

    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    @Override
    TestDatabase database() {
        return new TestDatabase(SERVER);
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    @Test
    void theRelayWaitsForTheDatabaseOutlivesAnOutageAndIsAliveButNotReadyMeanwhile() throws Exception {
        Receiver receiver = receiver();
        SERVER.stop();
        ChildProcess relay = service(
                "relay", "--config", config("{http: {port: 0}, queues: {q: {webhook: {url: '%s'}}}}", receiver.url()));
        String address = address(relay);

        for (int outage = 1; outage <= 2; outage++) {
            await().until(() -> get(address + "/health/ready").statusCode() == 503);
            assertThat(get(address + "/health").statusCode()).isEqualTo(503);
            assertThat(get(address + "/health/live").statusCode()).isEqualTo(200);
            SERVER.resume();
            stage("q", "\"after " + outage + "\"");
            receiver.awaitRequest("after " + outage);
            await().until(() -> get(address + "/health/ready").statusCode() == 200);
            SERVER.stop();
        }

        relay.signal("TERM");
        assertThat(relay.process().waitFor()).isZero();
    }

    @Test
    void aRefusedReloadShowsInAMetricUntilTheFileIsMended() throws Exception {
        String yaml = "{http: {port: 0}, queues: {q: {webhook: {url: '%s'}, concurrency: %s}}}";
        String url = receiver().url();
        String metrics = address(relay(yaml, url, 1)) + "/metrics";
        assertThat(get(metrics).body()).contains("afterword_config_reload_refused 0");

        config(yaml, url, "many");
        await().until(() -> get(metrics).body().contains("afterword_config_reload_refused 1"));

        config(yaml, url, 1);
        await().until(() -> get(metrics).body().contains("afterword_config_reload_refused 0"));
    }

    @AfterEach
    void leaveTheServerRunning() throws IOException {
        SERVER.stop();
        SERVER.resume();
    }

    @Test
    void theRelayServesMetricsForEveryQueueAndPagesForItsToken() throws Exception {
        String id = stage("unserved", "1");
        stage("q", "2");
        ChildProcess relay = relay(
                "{http: {port: 0, token: %s}, queues: {q: {webhook: {url: '%s'}}}}",
                TOKEN, receiver().url());
        String address = address(relay);

        await().untilAsserted(() -> assertThat(get(address + "/metrics").body())
                .contains(
                        "afterword_lag_seconds{queue=\"unserved\"}",
                        "afterword_attempts_total{outcome=\"delivered\",queue=\"q\"} 1"));
        assertThat(get(address + "/messages/" + id).statusCode()).isEqualTo(401);
        assertThat(get(address + "/messages/" + id, "Authorization", "Bearer " + TOKEN)
                        .body())
                .contains(id, "unserved");
        assertThat(relay.output()).doesNotContain(TOKEN);
    }

    @Test
    void theDashboardAlertsWhileNoRelayRuns() throws Exception {
        Receiver pager = receiver();
        stage("stuck", "1");

        ChildProcess dashboard = service(
                "dashboard",
                "--port",
                "0",
                "--config",
                config("alerts: {max-lag: 1ms, webhook: {url: '%s'}}", pager.url()));

        pager.awaitRequest("stuck");
        assertThat(get(address(dashboard) + "/metrics").body()).contains("afterword_lag_seconds{queue=\"stuck\"}");
        assertThat(dashboard.output()).contains("token=");
        dashboard.signal("TERM");
        assertThat(dashboard.process().waitFor()).isZero();
    }

    @Test
    void httpAndAlertsAreReloadedAndAPortThatIsTakenDisturbsTheDashboardOnlyOnce() throws Exception {
        Receiver pager = receiver();
        stage("stuck", "1");
        String yaml = "{http: {port: %s, token: %s}, queues: {q: {webhook: {url: '%s'}}}, %s}";
        int port = Tools.freePort();
        ChildProcess relay = relay(yaml, port, TOKEN, pager.url(), "");
        String page = address(relay) + "/";

        String alerts = "alerts: {max-lag: 1ms, webhook: {url: '%s'}}".formatted(pager.url());
        config(yaml, port, TOKEN + "-2", pager.url(), alerts);
        pager.awaitRequest("stuck");
        assertThat(get(page, "Authorization", "Bearer " + TOKEN).statusCode()).isEqualTo(401);

        config(yaml, URI.create(pager.url()).getPort(), TOKEN, pager.url(), alerts);
        relay.awaitOutput("the old ones stay");
        await().during(Duration.ofMillis(2500))
                .until(() -> relay.output()
                                .lines()
                                .filter(line -> line.startsWith("Dashboard: "))
                                .count()
                        == 3);
        assertThat(get(page, "Authorization", "Bearer " + TOKEN + "-2").statusCode())
                .isEqualTo(200);
    }

    @Test
    void theDashboardCommandTakesUpAChangedToken() throws Exception {
        String yaml = "http: {port: %s, token: %s, base-path: /outbox}";
        int port = Tools.freePort();
        String page = address(service("dashboard", "--config", config(yaml, port, TOKEN))) + "/outbox/";

        config(yaml, port, TOKEN + "-2");

        await().ignoreExceptions()
                .until(() ->
                        get(page, "Authorization", "Bearer " + TOKEN + "-2").statusCode() == 200);
        assertThat(get(page, "Authorization", "Bearer " + TOKEN).statusCode()).isEqualTo(401);
    }

    private static String address(ChildProcess service) throws IOException {
        service.awaitOutput("Dashboard: ");
        return Pattern.compile("http://[\\w.]+:\\d+")
                .matcher(service.output())
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }

    private HttpResponse<String> get(String url, String... headers) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(url));
        return client.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
