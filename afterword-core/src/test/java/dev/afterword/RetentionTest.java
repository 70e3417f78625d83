package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Archiver;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whose messages a relay prunes, and when. */
class RetentionTest {
    private static final Duration BRIEFLY = Duration.ofMillis(100);

    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    private Relay.Builder serving(String route) {
        return f.outbox.relay().route(OutboxQueue.of(route, Integer.class), message -> {});
    }

    private void deliver(String queue, Relay.Builder relay) {
        f.stage(OutboxQueue.of(queue, Integer.class).message(1));
        relay.drain();
    }

    private List<Object> queuesWithMessages() {
        return f.db.column("select distinct queue from afterword.messages");
    }

    private void age(String interval) {
        f.db.execute("update afterword.receipt set settled_at = settled_at - ?::interval", interval);
    }

    @Test
    void anArchivedQueueIsLeftToAnArchiverUntilArchivingIsStopped() {
        var archived = new ArrayList<Message<byte[]>>();
        deliver("partner.a", serving("partner.*").archiver(archived::addAll));
        a.sent(1);

        assertThat(admin.prune(Duration.ZERO, null)).isOne();
        assertThat(admin.pruneServed(List.of("partner.a"), Duration.ZERO, null)).isZero();
        assertThat(admin.pruneServed(List.of("partner.*"), Duration.ZERO, null)).isZero();
        assertThat(admin.archivedQueues()).containsExactly("partner.*");
        age("8 days");
        assertThat(admin.doctor())
                .anySatisfy(finding -> assertThat(finding.text()).contains("wait for an archiver in partner.a"));

        assertThat(admin.prune(Duration.ZERO, archived::addAll)).isOne();
        assertThat(archived).extracting(Message::queue).containsExactly("partner.a");

        deliver("partner.b", serving("partner.*"));
        assertThat(admin.stopArchiving("partner.b")).isFalse();
        assertThat(admin.stopArchiving("partner.*")).isTrue();
        assertThat(admin.prune(Duration.ZERO, null)).isOne();
    }

    @Test
    void aRouteThatIsAddedLaterIsArchivedFromItsFirstMessage() {
        Relay relay = f.start(f.outbox.relay().archiver(batch -> {}));

        relay.add(Route.to(NUMBERS, message -> {}));

        assertThat(admin.archivedQueues()).containsExactly("numbers");
    }

    @Test
    void aQueueThatNobodyServesIsKeptForItsLastRetention() {
        deliver("hour", serving("hour").retention(Duration.ofHours(1)));
        deliver("year", serving("ye*").retention(Duration.ofDays(365)));
        deliver("archived", serving("archived").retention(BRIEFLY).archiver(batch -> {}));
        deliver("unrecorded", serving("unrecorded"));
        f.db.execute("delete from afterword.retention where route = 'unrecorded'");
        age("8 days");
        var archived = new ArrayList<Message<byte[]>>();

        f.start(serving("other").retention(BRIEFLY).archiver(archived::addAll));

        await().untilAsserted(() ->
                assertThat(queuesWithMessages()).containsExactlyInAnyOrder("year", "archived", "unrecorded"));
        f.db.execute("update afterword.schema_version set applied_at = now() - interval '8 days'");
        await().untilAsserted(() -> assertThat(queuesWithMessages()).containsExactlyInAnyOrder("year", "archived"));
        assertThat(archived).isEmpty();
    }

    @Test
    void aPublishedRowGoesWhenEverySubscriberIsDoneWithIt() {
        f.db.execute("select afterword.subscribe('quick', 'order.*'), afterword.subscribe('slow', 'order.*')");
        f.db.execute("select afterword.publish('order.paid', '1'::json, dedupe_key => 'paid')");
        serving("quick").drain();

        assertThat(admin.prune(Duration.ZERO, null)).isOne();
        assertThat(queuesWithMessages()).containsExactly("slow");
        assertThat(f.db.count("select count(*) from afterword.dedupe")).isOne();

        assertThat(serving("slow").drain().delivered()).isOne();
        assertThat(admin.prune(Duration.ZERO, null)).isOne();
        assertThat(f.db.count("select (select count(*) from afterword.retained) + count(*) from afterword.dedupe"))
                .isZero();
    }

    @Test
    void aMessageWithNoSubscriberIsRetainedAndThenPruned() {
        f.db.execute("select afterword.publish('misspelt', '1'::json)");
        serving("other").drain();
        assertThat(admin.prune(Duration.ofHours(1), null)).isZero();
        assertThat(f.db.count("select count(*) from afterword.retained")).isOne();

        f.start(serving("other").retention(BRIEFLY));

        await().until(() -> f.db.count("select count(*) from afterword.retained") == 0);
    }

    @Test
    void queuesThatHoldNothingAreForgotten() {
        deliver("once", serving("once"));
        admin.pause("paused");
        a.dead(1);
        f.stage(OutboxQueue.of("delayed", Integer.class).message(1).withDelay(Duration.ofDays(1)));
        f.stage(OutboxQueue.of("keyed", Integer.class).message(1).withKey("k"));
        deliver("waiting", serving("other"));

        admin.prune(Duration.ZERO, null);

        assertThat(f.db.column("select name from afterword.queue"))
                .containsExactlyInAnyOrder("paused", "numbers", "delayed", "keyed", "waiting");
    }

    @Test
    void pruningThatKeepsFailingShowsInTheRelaysHealth() {
        var full = new AtomicBoolean(true);
        Archiver archiver = batch -> {
            if (full.get()) {
                throw new IOException("the bucket is full");
            }
        };
        f.stage(NUMBERS.message(1));

        Relay relay = f.start(serving("numbers").retention(BRIEFLY).archiver(archiver));

        await().untilAsserted(() -> assertThat(relay.health().databaseProblem()).contains("the bucket is full"));
        full.set(false);
        await().until(() -> relay.health().ready() && queuesWithMessages().isEmpty());
    }

    @Test
    void aStepThatTimesOutIsTriedAgainSmaller() {
        f.stage(40, NUMBERS::message);
        a.drain(RouteOptions.DEFAULT, message -> {});
        // Stands for a statement timeout, without depending on the speed of the machine.
        f.db.execute("""
                create function too_slow() returns trigger language plpgsql as $$ begin
                    if (select count(*) from gone) > 10 then raise query_canceled; end if; return null; end $$;
                create trigger too_slow after delete on afterword.log referencing old table as gone
                for each statement execute function too_slow()
                """);

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(40);

        assertThat(f.db.count("select count(*) from afterword.retained")).isZero();
    }
}
