package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.RateLimit;
import dev.afterword.Subscription;
import dev.afterword.Topic;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

class PagesTest extends WithBrowser {
    @Test
    void anOperatorSignsInByKeyboardAndReplaysASelectionThenDiscardsACause() throws Exception {
        shop.dead("prints", 60, 500, "out of paper");
        shop.dead("prints", 3, 422, "no such printer");
        open("/dead");
        browser.shoot("sign-in");
        new Actions(browser.driver)
                .sendKeys(Shop.TOKEN, Keys.TAB, "Ada Ł", Keys.ENTER)
                .perform();
        browser.sees("By cause", "out of paper", "no such printer");
        browser.click("Older");
        browser.sees("Newest");
        await().until(() -> browser.findAll("#letters tbody tr").size() == 13);

        browser.findAll("[name=row]").subList(0, 2).forEach(box -> box.sendKeys(Keys.SPACE));
        browser.click("Replay selected");
        browser.sees("Replay 2 dead letters?");
        browser.shoot("confirm");
        assertThat(shop.count("pending")).isZero();
        browser.click("Replay");
        browser.sees("Replayed 2 messages");

        open("/dead");
        browser.click("422");
        browser.click("Discard all that match");
        browser.sees("Discard 3 dead letters?");
        shop.dead("prints", 1, 422, "died after the count");
        browser.click("Discard");
        browser.sees("Discarded 3 messages");

        open("/activity");
        browser.sees("Ada Ł (dashboard)", "with cause 422");
        browser.shoot("activity");
    }

    @Test
    void aSlowReplayShowsProgressAndCanBeStopped() {
        shop.dead("prints", 200, 500, "down");
        signIn();
        open("/dead");
        browser.click("Replay all");
        browser.sees("Replay 200 dead letters?");
        browser.find("[name=rate]").sendKeys("1", Keys.ENTER);
        browser.sees("so far");
        open("/");
        browser.click("Watch or stop it");
        browser.click("Stop");
        browser.sees("Stopped after", "did not finish");
        open("/activity");
        browser.sees("stopped", System.getProperty("user.name") + " (dashboard)");

        assertThat(shop.count("pending")).isBetween(1L, 199L);
    }

    @Test
    void aMessageIsFoundByKeyOrIdAndItsTextStaysText() {
        UUID id = shop.stage(
                        2,
                        i -> Shop.queue("prints")
                                .message(Shop.HOSTILE)
                                .withKey(Shop.HOSTILE)
                                .withHeader("note", Shop.HOSTILE))
                .get(0);
        shop.drain("prints", new Outcome.Rejected(Shop.HOSTILE, null));
        signIn();

        for (String path : List.of("/dead", "/messages/" + id)) {
            open(path);
            browser.sees(Shop.HOSTILE);
            assertThat(browser.findAll("main img")).isEmpty();
        }
        browser.find("[name=q]").sendKeys(Shop.HOSTILE, Keys.ENTER);
        browser.sees("Newest first", "held", "holds 1");
        browser.find("tbody a").click();
        browser.sees("It is behind message " + id);
        browser.find("[name=q]").sendKeys(" " + id.toString().toUpperCase(Locale.ROOT), Keys.ENTER);
        browser.sees("blocks its key", "Failed attempts");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void theOverviewHelpsWhenEmptyUpdatesItselfAndSaysWhenItCannot() throws Exception {
        signIn();
        browser.sees("Nothing has been staged yet", "No relay is alive");
        assertThat(browser.driver.getCurrentUrl()).doesNotContain(Shop.TOKEN);
        browser.shoot("empty");

        shop.stage(1, i -> Shop.queue("prints").message("ticket"));
        browser.sees("no relay");
        browser.click("Pause");
        browser.sees("Paused prints.", "Resume");

        shop.db.execute("alter schema afterword rename to away");
        browser.sees("out of date", "not installed");
        browser.driver.navigate().refresh();
        browser.sees("afterword doctor");
        browser.shoot("outage");
        shop.db.execute("alter schema away rename to afterword");
        browser.sees("Worst lag", "prints");
    }

    @Test
    void theBusyPagesFitADeskAndAPhoneInLightAndDark() throws Exception {
        UUID dead = fillABusyShop();
        signIn();
        var backgrounds = new HashSet<String>();
        for (String look : List.of("desk-light", "desk-dark", "phone-light")) {
            browser.display(
                    look.startsWith("desk") ? 1280 : 375, look.startsWith("desk") ? 940 : 1500, look.split("-")[1]);
            for (var page : Map.of("overview", "/", "dead", "/dead", "message", "/messages/" + dead)
                    .entrySet()) {
                open(page.getValue());
                await().until(() -> browser.holds(
                        "[...document.querySelectorAll('.uplot')].every(chart => chart.offsetWidth > 200)"));
                assertThat(
                                browser.holds(
                                        "[document.documentElement, ...document.querySelectorAll('.card')].every(box => box.scrollWidth <= box.clientWidth)"))
                        .as("%s fits %s", page, look)
                        .isTrue();
                browser.shoot(page.getKey() + "-" + look);
            }
            backgrounds.add(browser.find("body").getCssValue("background-color"));
        }
        open("/");
        browser.sees("breaker open", "1 key blocked, 2 held", "alive");
        assertThat(browser.findAll("canvas")).hasSize(2);
        assertThat(backgrounds).hasSize(2);
        assertThat(browser.errors()).isEmpty();
    }

    private UUID fillABusyShop() {
        shop.dead("order.print", 9, 500, "{\"error\": \"printer 7 is out of paper\"}");
        shop.dead("order.print", 2, 422, "{\"error\": \"no such printer\"}");
        UUID dead = shop.stage(
                        3,
                        i -> OutboxQueue.of("order.paid", Object.class)
                                .message(Map.of("orderId", 1042, "total", "31.50"))
                                .withKey("order-1042")
                                .withHeader("tenant", "eu-west"))
                .get(0);
        shop.drain("order.paid", new Outcome.Rejected("HTTP 409: the ledger for this day is closed", 409));
        shop.stage(214, i -> Shop.queue("order.print").message("ticket"));
        shop.db.execute(
                "update afterword.log set created_at = created_at - interval '7 minutes 40 seconds' where queue = 'order.print'");
        shop.stage(
                2520,
                i -> Shop.queue(i % 3 == 0 ? "order.paid" : "order.receipt").message("receipt"));
        shop.stage(37, i -> Shop.queue("partner.sync").message("later").withDelay(Duration.ofHours(2)));
        shop.admin.as("ops").pause("partner.sync");
        shop.db.execute("""
                insert into afterword.sample (store, queue, at, lag_seconds, sent_last_minute)
                select '', '', now() - n * interval '10 s', greatest(0.2, 460 - n * 10, 70 - abs(n - 230) * 9),
                    2700 + 350 * sin(n / 23.0) + 140 * sin(n / 4.0) + 500 * least(1, greatest(0, n - 46) / 6.0)
                from generate_series(1, 358) n""");
        Destination printer =
                () -> batch -> batch.forEach(delivery -> delivery.complete(Outcome.unreachable("Connection refused")));
        shop.db.closing(shop.outbox
                .relay()
                .route(Shop.queue("order.print"), printer)
                .route(Shop.queue("order.*"), message -> {})
                .route(Shop.queue("partner.*"), message -> {})
                .start());
        await().until(() -> shop.count("completed") == 2520
                && shop.admin.status().queue("order.print").orElseThrow().breaker() != null);
        shop.db.execute("delete from afterword.sample where sent_last_minute = 0");
        return dead;
    }

    @Test
    void aDoubleClickReplaysOnceAndCancelReturnsToTheFilteredList() {
        UUID id = shop.stage(1, i -> Shop.queue("prints").message("ticket")).get(0);
        shop.drain("prints", Outcome.delivered());
        signIn();
        open("/messages/" + id);
        browser.click("Replay as new");
        browser.sees("Replay as new 1 sent message?");
        new Actions(browser.driver).doubleClick(browser.find("main button")).perform();
        browser.sees("Replayed as new 1 message");
        assertThat(shop.count("pending")).isOne();

        shop.dead("mails", 1, 500, "down");
        open("/dead?queue=mails&cause=500");
        browser.click("Discard all that match");
        browser.click("Cancel");
        browser.sees("By cause");
        assertThat(browser.driver.getCurrentUrl()).endsWith("/dead?queue=mails&cause=500");

        browser.click("Discard all that match");
        browser.sees("Discard 1 dead letter?");
        shop.admin.discard(Selection.deadLetters());
        browser.click("Discard");
        browser.sees("Nothing changed", "Nothing matched");
    }

    @Test
    void activityHasPagesStopsAReplayOfAnotherProcessAndShowsOneThatWasCutOff() {
        shop.db.execute("""
                insert into afterword.action (store, operator, action, target, state, reported_at)
                select '', 'ada', 'replay', 'number ' || n, case n when 1 then 'running' else 'finished' end,
                    now() - interval '1 minute'
                from generate_series(1, 230) n""");
        shop.dead("prints", 200, 500, "down");
        var replay = CompletableFuture.supplyAsync(
                () -> shop.outbox.admin().replay(Selection.deadLetters(), Replay.DEFAULT.rate(RateLimit.perSecond(1))));
        signIn();
        open("/activity");
        browser.click("Stop");
        browser.sees("will stop");
        assertThat(replay.join().stopped()).isTrue();

        browser.click("Older");
        browser.sees("number 32");
        browser.click("Older");
        browser.sees("cut off");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/"})
    void thePagesWorkBehindAProxyThatPassesTheBasePathOnOrTakesItOff(String upstreamPath, @TempDir Path folder)
            throws Exception {
        shop.dead("prints", 1, 500, "down");
        Dashboard behind =
                shop.start(Dashboard.builder(shop.admin).token(Shop.TOKEN).basePath("/afterword"));
        int port = Tools.freePort();
        Path config = Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid pid; error_log stderr notice; events {}
                http {
                    access_log off; client_body_temp_path t; proxy_temp_path t;
                    fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
                    server {
                        listen 127.0.0.1:%d;
                        location / { return 404; }
                        location /afterword/ { proxy_pass http://127.0.0.1:%d%s; }
                    }
                }""".formatted(port, behind.port(), upstreamPath));
        shop.db
                .closing(new ChildProcess(new ProcessBuilder(
                        Tools.require("nginx").toString(),
                        "-e",
                        "stderr",
                        "-p",
                        folder.toString(),
                        "-c",
                        config.toString())))
                .awaitOutput("nginx/");

        browser.driver.get("http://127.0.0.1:" + port + "/afterword/dead?queue=prints");
        new Actions(browser.driver)
                .sendKeys(Shop.TOKEN, Keys.TAB, "Ada", Keys.ENTER)
                .perform();
        browser.click("Replay all that match");
        browser.sees("Replay 1 dead letter?");
        browser.errors();
        browser.click("Replay");
        browser.click("Go to the overview");
        browser.click("Pause");
        browser.sees("Paused prints.");
        assertThat(browser.driver.getCurrentUrl()).startsWith("http://127.0.0.1:" + port + "/afterword/");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void anOrderIsFoundAtEverySubscriberAndCanBeCancelledAndErased() throws Exception {
        shop.outbox.subscribe(Subscription.of("email", "order.*"));
        shop.outbox.subscribe(Subscription.of("prints", "order.*"));
        shop.stage(
                1,
                i -> Topic.of("order.paid", String.class).message("Order 1042").withTenant("acme"));
        shop.stage(1, i -> Topic.of("ordr.paid", String.class).message("misspelt"));
        shop.drain("prints", new Outcome.Rejected("out of paper", 500));
        signIn();
        browser.sees("1 message with no subscriber", "order.*");

        browser.find("[name=q]").sendKeys("1042", Keys.ENTER);
        browser.sees("Order 1042", "failed", "pending", "Tenant acme", "That is all");
        browser.shoot("search");
        browser.find("#matches a").click();
        browser.sees("out of paper", "No live relay serves the queue email");
        browser.shoot("subscribers");
        browser.click("Cancel…");
        browser.click("Cancel them");
        browser.sees("Cancelled 1 message");
        assertThat(shop.count("failed")).isOne();

        browser.click("Go back");
        browser.click("Erase…");
        browser.sees("Erase 1 message?", "backups");
        browser.click("Erase");
        browser.sees("Erased 1 message");
        assertThat(shop.count("failed")).isZero();
    }
}
