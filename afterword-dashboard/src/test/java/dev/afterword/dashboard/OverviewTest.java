package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The overview must show trouble first, say how old it is, and hold still under the operator's hand. */
class OverviewTest extends WithBrowser {
    private void quietQueues(int count) {
        shop.stage(count, i -> Shop.queue("q%03d".formatted(i)).message("later").withDelay(Duration.ofDays(1)));
    }

    @Test
    void aFrozenServerIsReportedWithTheFiguresAgeAndTheWarningStaysInView() throws Exception {
        quietQueues(50);
        TcpProxy proxy = shop.db.closing(new TcpProxy(dashboard.port()));
        browser.driver.get("http://127.0.0.1:" + proxy.port() + "/?token=" + Shop.TOKEN);
        browser.sees("updated");
        browser.driver.executeScript("scrollTo(0, 1500)");
        assertThat(browser.inView("#problems p")).isTrue();

        proxy.silence();

        browser.sees("out of date", "s old", "does not answer");
        assertThat(browser.inView("#stale")).isTrue();
        browser.shoot("stale");
    }

    @Test
    void amongThreeHundredQueuesTheTroubledComeFirstAndTheRestCanBeFilteredAndPaged() {
        quietQueues(300);
        shop.admin.pause("q250");
        shop.dead("q299", 1, 500, "down");
        shop.stage(1, i -> Shop.queue("q203").message("now"));
        Destination down = () -> batch -> batch.forEach(delivery -> delivery.complete(Outcome.unreachable("refused")));
        shop.db.closing(shop.outbox.relay().route(Shop.queue("q203"), down).start());
        await().until(() -> shop.admin.status().queue("q203").orElseThrow().breaker() != null);
        signIn();

        assertThat(browser.find(".queues tbody").getText()).containsSubsequence("q203", "q299", "q250", "q000");
        browser.click("Next");
        browser.sees("Page 2", "q060");
        browser.find("[name=filter]").sendKeys("Q27", Keys.ENTER);
        browser.sees("q279");
        assertThat(browser.findAll(".queues tbody tr")).hasSize(10);
        browser.click("Backlog");
        browser.sees("by backlog");
    }

    @Test
    void aRefreshSwallowsNoClickMovesNoRowAndKeepsSelectedText() throws Exception {
        String longName = "x".repeat(93);
        quietQueues(3);
        shop.stage(1, i -> Shop.queue(longName).message("later").withDelay(Duration.ofDays(1)));
        signIn();
        assertThat(browser.inView("#pause-" + longName)).isTrue();
        browser.shoot("long-name");

        browser.driver.executeScript("getSelection().selectAllChildren(document.getElementById('open-q000'))");
        shop.stage(7, i -> Shop.queue("q000").message("later").withDelay(Duration.ofDays(1)));
        browser.sees("8 delayed");
        assertThat(browser.holds("getSelection().toString() === 'q000'")).isTrue();

        WebElement pause = browser.find("#pause-q001");
        int top = pause.getRect().getY();
        new Actions(browser.driver).clickAndHold(pause).perform();
        shop.dead("q002", 1, 500, "would move to the top");
        shop.admin.as("someone with a name").pause("q000");
        await().until(() -> browser.holds("document.getElementById('state-q000').textContent.includes('paused')"));
        assertThat(pause.getRect().getY()).isEqualTo(top);
        new Actions(browser.driver).release().perform();

        browser.sees("Paused q001.");
    }

    @Test
    void workThatARelayKeepsFailingAtIsShownOnThePageAndInReadiness() throws Exception {
        shop.db.execute(
                "create function refuse() returns trigger language plpgsql as $$ begin raise 'no entry'; end $$;"
                        + " create trigger refuse before insert on afterword.receipt for each row execute function refuse()");
        shop.stage(1, i -> Shop.queue("prints").message("ticket"));
        Relay relay =
                shop.outbox.relay().route(Shop.queue("prints"), message -> {}).start();
        shop.db.closing(relay);
        dashboard = shop.start(Dashboard.builder(shop.admin).health(relay::health));
        signIn();

        browser.sees("has made no progress", "no entry");
        assertThat(Shop.ask(dashboard, "/health/ready", null).body()).contains("down", "no entry");
        shop.db.execute("drop function refuse cascade");
    }

    @Test
    void aLockedTableIsNamedInPlaceOfOldFigures() throws Exception {
        quietQueues(1);
        signIn();
        Connection holder = shop.db.begin();
        TestDatabase.execute(holder, "lock afterword.batch");

        browser.sees("out of date", "has locked afterword.batch");

        holder.rollback();
        await().until(() -> !browser.find("#stale").isDisplayed());
    }
}
