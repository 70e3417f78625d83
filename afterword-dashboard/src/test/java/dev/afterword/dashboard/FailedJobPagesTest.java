package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.bullmq.BullMq;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the pages say of jobs that failed in BullMQ after the outbox had delivered them. */
class FailedJobPagesTest extends WithBrowser {
    TestRedis redis;
    Admin admin;
    List<UUID> ids;

    @BeforeEach
    void failSixtyJobs() {
        redis = shop.db.closing(new TestRedis());
        BullMq bull = BullMq.at(redis.url());
        Sender sender = shop.db.closing(bull.open());
        admin = shop.admin.withSenders(() -> Map.of("prints", sender));
        ids = shop.stage(60, i -> Shop.queue("prints").message("ticket " + i));
        shop.outbox.relay().route(Shop.queue("prints"), bull).drain();
        var workers = bull.workers()
                .handle(Shop.queue("prints"), job -> {
                    throw new RejectedException("no paper");
                })
                .start();
        await().until(() -> failed() == 60);
        workers.close();
        dashboard = shop.start(Dashboard.builder(admin));
        signIn();
    }

    private long failed() {
        return admin.failedJobs(Selection.failedJobs(), 0, 1).matching();
    }

    @Test
    void jobsOfAnyProducerAreCountedOpenedAndDiscarded() throws Exception {
        redis.cli("hset", "bull:prints:17", "name", "mail", "data", "{\"to\":\"ada\"}", "failedReason", "bounced");
        redis.cli("zadd", "bull:prints:failed", "1", "17");
        open("/dead");
        browser.click("61 failed jobs");
        browser.sees("By cause", "no paper", "bounced");
        browser.shoot("failed-jobs");
        browser.findAll("[name=row]").subList(0, 2).forEach(box -> box.click());
        browser.click("Discard selected");
        browser.sees("Discard 2 failed jobs?", "deleted");
        browser.click("Discard");
        browser.sees("Discarded 2 jobs");
        browser.click("Go back");

        browser.click("Older");
        browser.click("17");
        browser.sees("{\"to\":\"ada\"}", "bounced");
        browser.click("Replay");
        browser.sees("Replay 1 failed job?");
        browser.click("Replay");
        browser.sees("Replayed 1 job");
        assertThat(failed()).isEqualTo(58);
    }

    @Test
    void aMessageWhoseJobFailedOrCannotBeCheckedIsNotGreen() throws Exception {
        open("/messages/" + ids.get(0));
        browser.sees("job failed", "no paper");
        assertThat(browser.findAll("main .good")).isEmpty();

        redis.stop();

        for (String path : List.of("/", "/dead", "/messages/" + ids.get(0))) {
            open(path);
            browser.sees(path.startsWith("/messages") ? "cannot be checked" : "cannot be read");
            assertThat(browser.findAll("main .good")).isEmpty();
        }
    }
}
