package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScheduleTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final List<Instant> ticks = new CopyOnWriteArrayList<>();

    private Relay.Builder relay(String cron) {
        return f.outbox
                .relay()
                .schedule(Schedule.of("report", cron, ZoneOffset.UTC, NUMBERS.message(7)))
                .route(
                        NUMBERS,
                        message -> ticks.add(Instant.parse(message.headers().get(Schedule.TICK_HEADER))));
    }

    @Test
    void eachTickMakesOneMessageAcrossRelays() {
        IntStream.range(0, 3).forEach(relay -> f.start(relay("* * * * * *")));

        await().until(() -> ticks.size() >= 3);

        assertThat(ticks).doesNotHaveDuplicates();
        assertThat(f.db.count("""
                select count(*) from afterword.schedules s, afterword.messages m
                where m.id = s.last_id and m.created_at >= s.last_at and next_at = last_at + interval '1s' and served
                """)).isOne();
    }

    @Test
    void ticksMissedInAnOutageMakeOneMessageForTheLatest() {
        relay("@yearly").drain();
        assertThat(ticks).isEmpty();
        f.db.execute("update afterword.schedule set next_at = '1990-01-01Z'");

        IntStream.range(0, 4).parallel().forEach(relay -> relay("@yearly").drain());
        relay("@yearly").drain();

        long newYear = f.db.count("select extract(epoch from date_trunc('year', now(), 'UTC'))::bigint");
        assertThat(ticks).containsExactly(Instant.ofEpochSecond(newYear));
    }

    @Test
    void aNewExpressionCountsFromNow() {
        relay("0 0 1 1 *").drain();

        relay("0 0 1 7 *").drain();

        assertThat(ticks).isEmpty();
        assertThat(f.db.column("select to_char(next_at at time zone 'UTC', 'MM-DD') from afterword.schedules"))
                .containsExactly("07-01");
    }

    @Test
    void aTickThatFailsIsReportedAndKept() {
        Relay relay = f.start(relay("* * * * * *"));
        f.db.execute("alter table afterword.schedule add constraint broken check (last_at is null) not valid");

        await().untilAsserted(() -> assertThat(relay.health().toString()).contains("Schedule report", "broken"));
        long staged = f.db.count("select count(*) from afterword.messages");
        f.db.execute("alter table afterword.schedule drop constraint broken");

        await().until(() -> ticks.size() > staged);
        assertThat(ticks).doesNotHaveDuplicates();
    }

    @Test
    void aMessageThatCannotBeStagedStopsTheStart() {
        Draft notJson = OutboxQueue.raw("raw").message(new byte[] {'{'});
        Relay.Builder relay = f.outbox.relay().schedule(Schedule.of("bad", "@daily", ZoneOffset.UTC, notJson));

        assertThatThrownBy(relay::start).hasMessageContaining("not JSON");
        assertThatThrownBy(() -> relay.schedule(Schedule.of("bad", "@hourly", ZoneOffset.UTC, notJson)))
                .hasMessageContaining("two schedules");
    }
}
