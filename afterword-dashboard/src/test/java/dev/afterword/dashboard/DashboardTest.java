package dev.afterword.dashboard;

import static dev.afterword.dashboard.Shop.ask;
import static dev.afterword.dashboard.Shop.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.testsupport.OutboxJobs;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DashboardTest {
    @RegisterExtension
    final Shop shop = new Shop();

    @Test
    void everyPageNeedsTheTokenThatIsMadeAtTheStart() throws Exception {
        UUID id = shop.dead("prints", 1, 500, "private").get(0);
        Dashboard dashboard = shop.start(Dashboard.builder(shop.admin));

        for (String path : List.of(
                "/",
                "/dead",
                "/history",
                "/activity",
                "/messages?q=k",
                "/messages/" + id,
                "/confirm?change=replay&all=1")) {
            assertThat(script(dashboard, path, null).statusCode()).as(path).isEqualTo(200);
            assertThat(ask(dashboard, path, null).statusCode()).as(path).isEqualTo(401);
            assertThat(ask(dashboard, path, null, "Authorization", "Bearer wrong")
                            .body())
                    .contains("Sign in")
                    .doesNotContain("private", dashboard.token());
        }
        assertThat(ask(dashboard, "/apply", "change=discard&all=1").statusCode())
                .isEqualTo(401);
        assertThat(ask(dashboard, "/sign-in", "token=wrong").headers().firstValue("Set-Cookie"))
                .isEmpty();
        assertThat(dashboard.uri().getHost()).isEqualTo("127.0.0.1");
        assertThat(dashboard.token())
                .hasSize(32)
                .isNotEqualTo(shop.start(Dashboard.builder(shop.admin)).token());
    }

    @Test
    void aBrowserChangesThingsOnlyByAPostOfTheDashboardsOwnForm() throws Exception {
        shop.dead("prints", 2, 500, "down");
        Dashboard dashboard = shop.dashboard();
        var signedIn = ask(dashboard, "/sign-in", "token=" + Shop.TOKEN + "&next=//elsewhere.invalid");
        String setCookie = signedIn.headers().firstValue("Set-Cookie").orElseThrow();
        assertThat(signedIn.headers().firstValue("Location")).hasValue("/");
        assertThat(setCookie).contains("HttpOnly", "SameSite=Lax").doesNotContain(Shop.TOKEN);
        String cookie = setCookie.substring(0, setCookie.indexOf(';'));

        assertThat(ask(dashboard, "/", null, "Cookie", cookie).statusCode()).isEqualTo(200);
        assertThat(ask(dashboard, "/", null, "Cookie", cookie + "boss").statusCode())
                .isEqualTo(401);
        assertThat(ask(dashboard, "/apply", "change=discard&all=1", "Cookie", cookie)
                        .statusCode())
                .isEqualTo(403);
        assertThat(ask(dashboard, "/apply?change=discard&all=1", null, "Cookie", cookie)
                        .statusCode())
                .isIn(404, 405);
        assertThat(script(dashboard, "/apply", "change=discard").statusCode()).isEqualTo(400);
        assertThat(shop.count("failed")).isEqualTo(2);

        assertThat(script(dashboard, "/apply", "change=discard&all=1").statusCode())
                .isEqualTo(303);
        await().until(() -> shop.count("discarded") == 2);
    }

    @ParameterizedTest
    @CsvSource({
        "/messages/nonsense, 400, is a UUID",
        "/messages/00000000-0000-7000-8000-000000000000, 404, no message",
        "/dead?since=yesterday, 400, must be a time",
        "/dead?after=x, 400, of a page",
        "/dead?until=%2B999999-01-01T00:00, 400, years 1 to 9999",
        "/messages?q=a%00b, 400, NUL",
        "/history?span=long, 400, not a duration",
        "/tasks/1, 404, Activity"
    })
    void aMistakeGetsAPageThatNamesIt(String path, int status, String text) throws Exception {
        var reply = script(shop.dashboard(), path, null);
        assertThat(reply.body()).contains(text);
        assertThat(reply.statusCode()).isEqualTo(status);
    }

    @Test
    void metricsAndHealthNeedNoTokenAndLivenessOutlastsAnOutage() throws Exception {
        HikariDataSource pool = shop.db.pool(config -> config.setConnectionTimeout(5000));
        Outbox outbox = Outbox.on(pool);
        Relay relay = shop.db.closing(
                outbox.relay().route(Shop.queue("prints"), message -> {}).start());
        Dashboard withRelay = shop.start(Dashboard.builder(outbox.admin())
                .pages(false)
                .health(relay::health)
                .metrics(() -> "up 1\n"));
        Dashboard alone = shop.start(Dashboard.builder(outbox.admin()));
        assertThat(ask(withRelay, "/metrics", null).body()).isEqualTo("up 1\n");
        assertThat(script(withRelay, "/", null).statusCode()).isEqualTo(404);
        assertThat(ask(withRelay, "/health", null).statusCode()).isEqualTo(200);
        assertThat(ask(alone, "/health", null).statusCode()).isEqualTo(200);

        pool.close();

        for (Dashboard dashboard : List.of(withRelay, alone)) {
            await().until(() -> ask(dashboard, "/health/ready", null).statusCode() == 503);
            assertThat(ask(dashboard, "/health/live", null).statusCode()).isEqualTo(200);
        }
        assertThat(script(alone, "/", null).body()).contains("cannot answer", "afterword doctor");
        relay.close();
        assertThat(ask(withRelay, "/health/live", null).statusCode()).isEqualTo(503);
    }

    @Test
    void thePagesWorkOnATableOfYourOwnWithNothingBesideIt() throws Exception {
        shop.db.execute("drop schema afterword cascade; " + OutboxJobs.CREATE);
        UUID id = UUID.randomUUID();
        shop.db.execute(
                "insert into outbox_jobs (id, queue, payload, status, failed_at, error_message) values (?, 'e-mail & co', '1', 'failed', now(), 'bounced')",
                id);
        Dashboard dashboard = shop.start(Dashboard.builder(Outbox.builder(shop.db.dataSource())
                .table(OutboxJobs.NAME)
                .build()
                .admin()));

        assertThat(script(dashboard, "/", null).body())
                .contains("e-mail &amp; co", "afterword migrate")
                .doesNotContain("Pause");
        assertThat(script(dashboard, "/dead?queue=e-mail+%26+co", null).body()).contains(id.toString(), "bounced");
        assertThat(script(dashboard, "/messages/" + id, null).body()).contains("became a dead letter");
        assertThat(script(dashboard, "/activity", null).body()).contains("afterword migrate");
        assertThat(script(dashboard, "/confirm?change=discard&all=1", null).body())
                .contains("deletes their rows");
        script(dashboard, "/apply", "change=replay&row=%20" + id);
        await().until(() -> shop.db.count("select count(*) from outbox_jobs where status = 'pending'") == 1);
    }

    @Test
    void aFifthReplayAtOnceIsRefused() throws Exception {
        shop.dead("prints", 1000, 500, "down");
        Dashboard dashboard = shop.dashboard();
        for (int i = 0; i < 4; i++) {
            assertThat(script(dashboard, "/apply", "change=replay&all=1&rate=1").statusCode())
                    .isEqualTo(303);
        }

        assertThat(script(dashboard, "/apply", "change=replay&all=1").body()).contains("under way already");
    }

    @Test
    void aTokenWorksUpToItsLimit() throws Exception {
        Dashboard dashboard = shop.start(Dashboard.builder(shop.admin).token("%".repeat(1000)));

        assertThat(script(dashboard, "/", null).statusCode()).isEqualTo(200);
        assertThat(ask(dashboard, "/?" + dashboard.signInUri().getRawQuery(), null)
                        .statusCode())
                .isEqualTo(303);
        assertThatThrownBy(() -> Dashboard.builder(shop.admin).token("%".repeat(1001)))
                .hasMessageContaining("1 to 1000");
    }

    @Test
    void aPortInUseIsNamed() {
        int port = shop.dashboard().port();
        assertThatThrownBy(() -> Dashboard.builder(shop.admin).port(port).start())
                .isInstanceOf(AfterwordException.class)
                .hasMessageContainingAll("port " + port, "in use");
    }

    @Test
    void showsBinaryAndHugePayloadsWithinBounds() throws Exception {
        Object binary = shop.db
                .column("select afterword.stage('prints', '\\x00ff10'::bytea)")
                .get(0);
        Object huge = shop.db
                .column("select afterword.stage('prints', to_json(repeat('x', 8000000)))")
                .get(0);
        Dashboard dashboard = shop.dashboard();

        assertThat(script(dashboard, "/messages/" + binary, null).body()).contains("00 ff 10");
        assertThat(script(dashboard, "/messages/" + huge, null).body())
                .contains("cut short")
                .hasSizeLessThan(120_000);
    }

    @Test
    void aCopyOfTheCookieIsRefusedByEveryInstanceAfterSigningOut() throws Exception {
        Dashboard dashboard = shop.dashboard();
        Dashboard other = shop.start(Dashboard.builder(shop.outbox.admin()).token(Shop.TOKEN));
        String cookie = ask(dashboard, "/sign-in", "token=" + Shop.TOKEN)
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", 2)[0];
        String csrf = ask(other, "/", null, "Cookie", cookie)
                .body()
                .replaceFirst("(?s).*name=\"csrf\" value=\"(\\w+).*", "$1");

        assertThat(ask(dashboard, "/sign-out", "csrf=" + csrf, "Cookie", cookie).statusCode())
                .isEqualTo(303);

        assertThat(ask(dashboard, "/", null, "Cookie", cookie).statusCode()).isEqualTo(401);
        assertThat(ask(other, "/", null, "Cookie", cookie).statusCode()).isEqualTo(401);
    }

    @Test
    void aFormThatIsSentTwiceDoesItsWorkOnce() throws Exception {
        UUID id = shop.stage(1, i -> Shop.queue("prints").message("ticket")).get(0);
        shop.drain("prints", Outcome.delivered());
        Dashboard dashboard = shop.dashboard();
        UUID task = UUID.randomUUID();

        for (int i = 0; i < 2; i++) {
            script(dashboard, "/apply", "change=copy&kind=sent&row=prints+" + id + "&task=" + task);
            await().until(() -> script(dashboard, "/tasks/" + task, null).body().contains("New message"));
        }

        assertThat(shop.count("pending")).isOne();
    }

    @ParameterizedTest
    @CsvSource({"afterword, /afterword/", "/ops/outbox/, /ops/outbox/", "/, /", "/dead, /dead/"})
    void aBasePathMayBeWrittenWithOrWithoutItsSlashes(String written, String path) throws Exception {
        Dashboard dashboard = shop.start(Dashboard.builder(shop.admin).basePath(written));

        assertThat(dashboard.uri().getPath()).isEqualTo(path);
        assertThat(script(dashboard, path, null).body()).contains("href=\"" + path + "activity\"");
        assertThatThrownBy(() -> Dashboard.builder(shop.admin).basePath("/a/../b"))
                .hasMessageContaining("base path");
    }
}
