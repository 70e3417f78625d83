package dev.afterword.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Draft;
import dev.afterword.OutboxQueue;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Schedule;
import dev.afterword.testsupport.OutboxJobs;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockTest {
    private static final OutboxQueue<String> REMIND = OutboxQueue.of("remind", String.class);
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @RegisterExtension
    final OutboxKit kit = OutboxKit.embedded();

    private final List<String> seen = new CopyOnWriteArrayList<>();

    private void stage(Draft message) {
        kit.outbox().inTransaction(tx -> kit.outbox().stage(tx, message));
    }

    private static Draft inDays(int days, String text) {
        return REMIND.message(text).withDelay(Duration.ofDays(days));
    }

    private void useOwnTable(boolean wanted) {
        if (wanted) {
            kit.table(OutboxJobs.NAME).sql(OutboxJobs.CREATE);
        }
    }

    @Test
    void deliversWhatBecomesDueInOrderIncludingWhatHandlersStageOnTheWay() {
        kit.route(REMIND, message -> {
            seen.add(message.payload());
            if (message.payload().equals("first")) {
                stage(inDays(1, "follow-up"));
            }
        });
        stage(inDays(30, "last"));
        stage(inDays(3, "third day"));
        stage(inDays(1, "first"));

        assertThat(kit.advance(Duration.ofDays(3))).isEqualTo(new Relay.Drained(3, 0, 0));
        assertThat(seen).containsExactly("first", "follow-up", "third day");

        assertThat(kit.advance(Duration.ofDays(26).plusHours(23)).delivered()).isZero();
        assertThat(kit.advance(Duration.ofHours(1)).delivered()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void makesTheRetriesThatFallIntoTheSpan(boolean ownTable) {
        useOwnTable(ownTable);
        kit.route(Route.to(REMIND, message -> {
                    throw new IOException("Down");
                })
                .with(RouteOptions.DEFAULT.withRetry(new RetryPolicy(4, Duration.ofHours(1), Duration.ofDays(1)))));
        stage(REMIND.message("now"));

        assertThat(kit.advance(Duration.ofHours(5))).isEqualTo(new Relay.Drained(0, 3, 0));
        assertThat(kit.advance(Duration.ofHours(9))).isEqualTo(new Relay.Drained(0, 0, 1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aScheduleTicksOnlyByTheKitsClock(boolean ownTable) {
        useOwnTable(ownTable);
        kit.route(REMIND, message -> seen.add(message.headers().getOrDefault(Schedule.TICK_HEADER, "tick")))
                .schedule(Schedule.of("nightly", "0 4 * * *", BERLIN, REMIND.message("night")))
                .startSchedulesAt(Instant.parse("2031-03-28T12:00:00Z"));

        assertThat(kit.advance(Duration.ofHours(14)).delivered()).isZero();
        assertThat(kit.advance(Duration.ofDays(2)).delivered()).isEqualTo(3);
        assertThat(kit.deliverAll().delivered()).isZero();

        assertThat(seen)
                .isEqualTo(
                        ownTable
                                ? List.of("tick", "tick", "tick")
                                : List.of("2031-03-29T03:00:00Z", "2031-03-30T02:00:00Z", "2031-03-31T02:00:00Z"));
    }

    @Test
    void aFrequentScheduleLosesNoTick() {
        kit.route(REMIND, message -> {}).schedule(Schedule.of("often", "* * * * *", BERLIN, REMIND.message("tick")));

        assertThat(kit.advance(Duration.ofDays(1)).delivered()).isEqualTo(24 * 60);
    }
}
