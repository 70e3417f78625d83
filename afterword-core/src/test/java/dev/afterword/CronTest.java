package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a schedule ticks. In Berlin the clocks go forward on 28 March 2027 at 02:00, and back on 31 October at 03:00. */
class CronTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    private static Schedule schedule(String cron, ZoneId zone) {
        return Schedule.of("test", cron, zone, NUMBERS.message(1));
    }

    private static List<String> ticks(String cron, String after, int count) {
        return Stream.iterate(OffsetDateTime.parse(after).toInstant(), schedule(cron, BERLIN)::nextAfter)
                .skip(1)
                .limit(count)
                .map(tick -> tick.atZone(BERLIN).toOffsetDateTime().toString().substring(5))
                .toList();
    }

    @Test
    void timesThatTheClocksSkipTickOnceAtTheChange() {
        assertThat(ticks("15,45 2 * * *", "2027-03-27T12:00+01:00", 2))
                .containsExactly("03-28T03:00+02:00", "03-29T02:15+02:00");
    }

    @Test
    void aTimeThatOccursTwiceTicksTheFirstTime() {
        assertThat(ticks("30 2 * * *", "2027-10-30T12:00+02:00", 2))
                .containsExactly("10-31T02:30+02:00", "11-01T02:30+01:00");
        assertThat(ticks("30 2 * * *", "2027-10-31T02:10+01:00", 1)).containsExactly("11-01T02:30+01:00");
    }

    @Test
    void anHourlyScheduleKeepsItsPaceThroughBothChanges() {
        assertThat(ticks("0 * * * *", "2027-10-31T01:30+02:00", 3))
                .containsExactly("10-31T02:00+02:00", "10-31T02:00+01:00", "10-31T03:00+01:00");
        assertThat(ticks("30 * * * *", "2027-03-28T01:00+01:00", 2))
                .containsExactly("03-28T01:30+01:00", "03-28T03:30+02:00");
    }

    @Test
    void sixFieldsBeginWithTheSecond() {
        assertThat(ticks(" */20  0 9 * * ? ", "2027-01-04T09:00:19.999+01:00", 3))
                .containsExactly("01-04T09:00:20+01:00", "01-04T09:00:40+01:00", "01-05T09:00+01:00");
    }

    @Test
    void daysMatchAsInACrontab() {
        Map<String, Predicate<LocalDate>> rules = Map.ofEntries(
                Map.entry("0 0 * * mon-fri", day -> weekday(day) <= 5),
                Map.entry("0 0 * * 0", day -> weekday(day) == 7),
                Map.entry("0 0 * * 7", day -> weekday(day) == 7),
                Map.entry("@weekly", day -> weekday(day) == 7),
                Map.entry("0 0 * * 5-7", day -> weekday(day) >= 5),
                Map.entry("0 0 * * FRI-SUN", day -> weekday(day) >= 5),
                Map.entry("0 0 * * SUN-TUE", day -> weekday(day) % 7 <= 2),
                Map.entry("0 0 * * 0-4", day -> weekday(day) % 7 <= 4),
                Map.entry("0 0 * * 0-6", day -> true),
                Map.entry("0 0 * * 1-7", day -> true),
                Map.entry("0 0 * * SAT,SUN", day -> weekday(day) >= 6),
                Map.entry("0 0 * * */2", day -> weekday(day) % 7 % 2 == 0),
                Map.entry("0 0 * * 1-5/2", day -> weekday(day) < 7 && weekday(day) % 2 == 1),
                Map.entry("0 0 13 * 5", day -> day.getDayOfMonth() == 13 || weekday(day) == 5),
                Map.entry("0 0 */10 * *", day -> day.getDayOfMonth() % 10 == 1),
                Map.entry("0 0 31 * *", day -> day.getDayOfMonth() == 31),
                Map.entry("0 0 L * *", day -> day.getDayOfMonth() == day.lengthOfMonth()),
                Map.entry("0 0 29 feb *", day -> day.getMonthValue() == 2 && day.getDayOfMonth() == 29),
                Map.entry("0 0 1 */3 *", day -> day.getMonthValue() % 3 == 1 && day.getDayOfMonth() == 1));
        LocalDate first = LocalDate.of(2027, 1, 1);
        LocalDate end = LocalDate.of(2028, 4, 1);

        assertThat(rules).allSatisfy((cron, rule) -> {
            Instant start = first.atStartOfDay(ZoneOffset.UTC).toInstant().minusSeconds(1);
            assertThat(Stream.iterate(start, schedule(cron, ZoneOffset.UTC)::nextAfter)
                            .skip(1)
                            .map(tick -> LocalDate.ofInstant(tick, ZoneOffset.UTC))
                            .takeWhile(end::isAfter)
                            .toList())
                    .as(cron)
                    .isEqualTo(first.datesUntil(end).filter(rule).toList());
        });
    }

    private static int weekday(LocalDate day) {
        return day.getDayOfWeek().getValue();
    }

    @Test
    void refusesWhatIsWrongOrNeverTicks() {
        assertThat(List.of("", "* * * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", "0 22-2 * * *", "0 0 * * FUN"))
                .allSatisfy(cron -> assertThatThrownBy(() -> schedule(cron, BERLIN), cron)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("is not valid"));
        assertThatThrownBy(() ->
                        Schedule.of("test", "@daily", BERLIN, NUMBERS.message(1).withDedupeKey("k")))
                .hasMessageContaining("dedupe key");
    }
}
