package dev.afterword.config.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Draft;
import dev.afterword.Schedule;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScheduleConfigTest extends WithFile {
    private Schedule nightly(String settings) throws IOException {
        return read("schedules:\n  nightly: {" + settings + "}\n")
                .schedules()
                .get("nightly")
                .schedule("nightly");
    }

    private String payload(String written) throws IOException {
        Schedule schedule = nightly("cron: '@daily', queue: report" + written);
        return new String((byte[]) schedule.message().payload(), UTF_8);
    }

    @Test
    void ticksInItsZoneOrElseInUtc() throws IOException {
        Instant noon = Instant.parse("2027-01-04T12:00:00Z");

        assertThat(nightly("cron: 0 2 * * *, zone: europe/berlin, queue: report")
                        .nextAfter(noon))
                .isEqualTo("2027-01-05T01:00:00Z");
        assertThat(nightly("cron: 0 2 * * *, queue: report").nextAfter(noon)).isEqualTo("2027-01-05T02:00:00Z");
    }

    @Test
    void thePayloadIsYamlOrJsonText() throws IOException {
        assertThat(payload("")).isEqualTo("{}");
        assertThat(payload(", payload: '{\"a\": 1}'")).isEqualTo("{\"a\": 1}");
        assertThat(payload(", payload: {a: [1.10, 007, '2', true, null], b: '${N}'}"))
                .isEqualTo("{\"a\":[1.10,\"007\",\"2\",true,null],\"b\":\"7\"}");
    }

    @Test
    void publishesToATopic() throws IOException {
        assertThat(nightly("cron: '@daily', topic: day.began").message())
                .extracting(Draft::queue, Draft::published)
                .containsExactly("day.began", true);
    }

    @Test
    void aMistakeNamesItsSetting() {
        Map.of(
                        "queue: report", "schedules.nightly.cron",
                        "cron: 0 25 * * *, queue: report", "schedules.nightly.cron: The cron expression",
                        "cron: '@daily'", "either a queue or a topic",
                        "cron: '@daily', queue: a, topic: b", "either a queue or a topic",
                        "cron: '@daily', queue: a, zone: Berlin", "schedules.nightly.zone: there is no zone",
                        "cron: '@daily', queue: a, payload: hello", "schedules.nightly.payload: expected JSON")
                .forEach((settings, error) ->
                        assertThatThrownBy(() -> nightly(settings)).hasMessageContainingAll("relay.yaml:2", error));
    }
}
