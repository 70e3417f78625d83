package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.destination.Destination;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

class PagesTest {
    private static Browser browser;

    @RegisterExtension
    final Shop shop = new Shop();

    Dashboard dashboard;

    @BeforeEach
    void start() {
        browser = browser == null ? new Browser() : browser;
        browser.driver.get("about:blank");
        browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        browser.errors();
        browser.display(1280, 960, "light");
        dashboard = shop.dashboard();
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.close();
        }
    }

    private void open(String path) {
        browser.driver.get(dashboard.uri().resolve(path).toString());
    }

    private void signIn() {
        browser.driver.get(dashboard.signInUri().toString());
    }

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

        browser.findAll("[name=id]").subList(0, 2).forEach(box -> box.sendKeys(Keys.SPACE));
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
        browser.click("Stop");
        browser.sees("Go to the overview");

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
        browser.sees("Newest first");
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
        browser.sees("paused", "Resume");

        shop.db.execute("alter schema afterword rename to away");
        browser.sees("out of date", "not installed");
        browser.driver.navigate().refresh();
        browser.sees("afterword doctor");
        browser.shoot("outage");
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
}
