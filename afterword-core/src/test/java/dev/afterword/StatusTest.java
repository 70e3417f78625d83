package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.AlertLog;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Status;
import dev.afterword.admin.StoredMessage;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatusTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    @Test
    void lagCountsUnsealedMessagesOfAQueueThatNobodyServes() {
        f.stage(3, NUMBERS::message);
        f.db.execute("update afterword.log set created_at = created_at - interval '1 hour'");

        assertThat(a.numbers().lag()).isBetween(Duration.ofHours(1), Duration.ofMinutes(65));
        assertThat(a.numbers().backlog()).isEqualTo(3);
        assertThat(a.numbers().served()).isFalse();
    }

    @Test
    void aLargeBacklogIsCountedAlikeByThoseWhoMaySealItAndThoseWhoMayNot() {
        f.stage(60_000, NUMBERS::message);
        Admin reader = Outbox.on(
                        f.db.pool(config -> config.setConnectionInitSql("set default_transaction_read_only = on")))
                .admin();

        assertThat(reader.status().queues().get(0).backlog()).isEqualTo(60_000);
        assertThat(f.db.count("select count(*) from afterword.batch")).isZero();
        assertThat(a.numbers().backlog()).isEqualTo(60_000);
        assertThat(f.db.count("select count(*) from afterword.unsealed")).isZero();
    }

    @Test
    void lagCountsAMessageThatCommitsLateBelowTheCursor() throws Exception {
        Connection late = f.db.begin();
        f.outbox.stage(late, NUMBERS, 0);
        a.sent(2);
        assertThat(a.numbers().backlog()).isZero();

        late.commit();

        assertThat(a.numbers().backlog()).isEqualTo(1);
        assertThat(a.numbers().sentLastMinute()).isEqualTo(2);
    }

    @Test
    void lagClimbsWhileTheReceiverFailsAndLeavesOutWhatIsDelayed() {
        f.stage(NUMBERS.message(0).withDelay(Duration.ofHours(1)));
        assertThat(a.numbers()).extracting("lag", "backlog", "delayed").containsExactly(Duration.ZERO, 0L, 1L);
        f.stage(NUMBERS.message(1));
        f.db.execute("update afterword.log set created_at = created_at - interval '10 minutes'");

        a.drain(RouteOptions.DEFAULT, message -> {
            throw new RetryAfterException(Duration.ofHours(1), "busy");
        });

        assertThat(a.numbers().lag()).isGreaterThan(Duration.ofMinutes(10));
        assertThat(a.numbers()).extracting("backlog", "delayed").containsExactly(1L, 1L);
    }

    @Test
    void lagStartsAgainAtAReplay() {
        f.stage(NUMBERS.message(1));
        f.db.execute("update afterword.log set created_at = created_at - interval '1 day'");
        a.kill(RouteOptions.DEFAULT, number -> true);
        assertThat(a.numbers()).extracting("lag", "dead").containsExactly(Duration.ZERO, 1L);

        admin.replay(DEAD, Replay.DEFAULT);

        assertThat(a.numbers().lag()).isPositive().isLessThan(Duration.ofHours(1));
    }

    @Test
    void messagesBehindADeadLetterAreHeldWhereverTheyWaitAndAreNoLag() {
        a.keyed("a", 0);
        a.keyed("a", 1);
        a.kill(RouteOptions.DEFAULT, number -> number == 0);
        a.keyed("a", 2);
        f.db.execute("select afterword.seal(100)");
        a.keyed("a", 3);

        assertThat(a.numbers())
                .extracting("lag", "backlog", "dead", "held", "blockedKeys")
                .containsExactly(Duration.ZERO, 0L, 1L, 3L, 1L);

        a.keyed("b", 4);
        assertThat(a.numbers()).extracting("backlog", "held").containsExactly(1L, 3L);
    }

    @Test
    void aPauseHoldsForAllRelaysUntilItIsResumed() {
        assertThat(admin.as("ada").pause("numbers")).isTrue();
        assertThat(admin.pause("numbers")).isFalse();
        f.stage(NUMBERS.message(7));
        assertThat(a.drain()).isEmpty();
        Collection<Integer> received = f.receive();
        assertThat(a.numbers()).extracting("pausedBy", "backlog").containsExactly("ada", 1L);

        assertThat(admin.as("bob").resume("numbers")).isTrue();

        await().until(() -> received.contains(7));
        assertThat(admin.resume("numbers")).isFalse();
        assertThat(admin.actions(5))
                .extracting(action -> action.operator() + " " + action.action())
                .containsExactly("bob resume", "ada pause");
        assertThatThrownBy(() -> admin.pause("partner.*")).hasMessageContaining("pattern");
    }

    @Test
    void listsLiveRelaysAndWhatTheirPatternsServe() {
        f.stage(NUMBERS.message(1).withDelay(Duration.ofHours(1)));
        Relay relay = f.start(f.outbox.relay().route(OutboxQueue.of("num*", Integer.class), message -> {}));
        await().until(() -> a.numbers().served());
        assertThat(admin.status().relays()).singleElement().extracting("routes").isEqualTo(List.of("num*"));

        relay.close();

        assertThat(admin.status().relays()).isEmpty();
    }

    @Test
    void pagesThroughDeadLettersAndGroupsThemByCause() {
        List<UUID> ids = a.dead(25);
        f.db.execute("update afterword.batch set dead_at = date_trunc('day', dead_at)");

        var seen = new ArrayList<UUID>();
        String next = null;
        do {
            StoredMessage.Page page = admin.dead(DEAD, next, 7);
            page.messages().forEach(message -> seen.add(message.id()));
            next = page.next();
        } while (next != null);

        assertThat(seen).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(admin.causes(DEAD))
                .extracting(cause -> cause.cause() + " " + cause.count())
                .containsExactly("even 13", "odd 12");
        assertThat(admin.dead(DEAD.withCause("odd"), null, 100).messages())
                .hasSize(12)
                .allMatch(message -> message.error().startsWith("odd: "));
        assertThat(admin.dead(DEAD.inQueue("other"), null, 100).messages()).isEmpty();
        assertThatThrownBy(() -> admin.dead(DEAD, "nonsense", 5)).hasMessageContaining("'nonsense' is not");
    }

    @Test
    void findsMessagesByKeyNewestFirst() {
        UUID first = a.keyed("a", 0);
        a.drain();
        UUID second = a.keyed("a", 1);
        a.keyed("b", 2);

        assertThat(admin.withKey("a", 10))
                .extracting(message -> message.id() + " " + message.status())
                .containsExactly(second + " pending", first + " completed");
    }

    @Test
    void keepsOneSampleForEachStepHoweverManyRemember() {
        a.sent(120);
        Status status = admin.status();
        admin.monitor().remember(status);
        f.outbox.admin().monitor().remember(status);

        assertThat(admin.monitor().history(null, Duration.ofHours(1)))
                .singleElement()
                .extracting("sentPerSecond")
                .isEqualTo(2.0);
        assertThat(admin.monitor().history("idle", Duration.ofHours(1)))
                .singleElement()
                .extracting("sentPerSecond")
                .isEqualTo(0.0);
    }

    @Test
    void eachChangeOfAnAlertIsNoticedOnceAndKeptInOrderUntilItIsTaken() {
        AlertLog log = admin.monitor().alerts("chat");
        log.set("lag", false, "never fired");
        for (boolean firing : new boolean[] {true, false}) {
            IntStream.range(0, 8)
                    .parallel()
                    .forEach(i -> f.outbox.admin().monitor().alerts("chat").set("lag", firing, "firing " + firing));
            assertThat(log.firing().containsKey("lag")).isEqualTo(firing);
        }
        var tries = new ArrayList<AlertLog.Notice>();

        assertThatThrownBy(() -> log.sendNext(notice -> {
                    tries.add(notice);
                    throw new IllegalStateException("chat is down");
                }))
                .hasMessage("chat is down");
        await().until(() -> !log.sendNext(tries::add) && tries.size() >= 3);

        assertThat(tries)
                .extracting(AlertLog.Notice::body)
                .containsExactly("firing true", "firing true", "firing false");
        assertThat(tries.get(1).id()).isEqualTo(tries.get(0).id());
        assertThat(admin.monitor().alerts("pager").sendNext(tries::add)).isFalse();
    }
}
