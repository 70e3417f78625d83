package dev.afterword.internal.schedule;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Map;

/**
 * The ticks of a cron expression in a time zone. The library only matches wall-clock times. They are turned into
 * instants here, so that clock changes follow the rule that {@code Schedule} states.
 */
public final class Cron {
    private static final int LONGEST_EXPRESSION = 1000;
    private static final Map<String, String> NICKNAMES = Map.of(
            "@HOURLY", "0 * * * *",
            "@DAILY", "0 0 * * *",
            "@WEEKLY", "0 0 * * 0",
            "@MONTHLY", "0 0 1 * *",
            "@YEARLY", "0 0 1 1 *");
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.defineCron()
            .withSeconds()
            .withStrictRange()
            .and()
            .withMinutes()
            .withStrictRange()
            .and()
            .withHours()
            .withStrictRange()
            .and()
            .withDayOfMonth()
            .supportsL()
            .withStrictRange()
            .and()
            .withMonth()
            .withStrictRange()
            .and()
            .withDayOfWeek()
            .withValidRange(0, 7)
            .withMondayDoWValue(1)
            .withIntMapping(7, 0)
            .withStrictRange()
            .and()
            .instance());

    private final ExecutionTime times;
    private final ZoneId zone;
    private final boolean everyHour;

    private Cron(ExecutionTime times, ZoneId zone, boolean everyHour) {
        this.times = times;
        this.zone = zone;
        this.everyHour = everyHour;
    }

    /** Throws {@link IllegalArgumentException} for an expression that is wrong or never ticks. */
    public static Cron parse(String expression, ZoneId zone) {
        try {
            String[] fields = sixFields(expression);
            var cron = new Cron(
                    ExecutionTime.forCron(PARSER.parse(String.join(" ", fields))), zone, fields[2].equals("*"));
            cron.nextAfter(Instant.EPOCH);
            return cron;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "The cron expression " + Texts.quote(expression) + " is not valid: "
                            + Texts.clean(String.valueOf(e.getMessage()), 200),
                    e);
        }
    }

    private static String[] sixFields(String expression) {
        if (expression.length() > LONGEST_EXPRESSION) {
            throw new IllegalArgumentException("it is longer than " + LONGEST_EXPRESSION + " characters");
        }
        // Quartz and Spring write ? for any day. The library takes SUN for 7, which cannot begin a range.
        String text =
                expression.strip().toUpperCase(Locale.ROOT).replace('?', '*').replace("SUN-", "0-");
        text = NICKNAMES.getOrDefault(text, text);
        String[] fields = text.split("\\s+", -1);
        return switch (fields.length) {
            case 5 -> ("0 " + text).split("\\s+", -1);
            case 6 -> fields;
            default ->
                throw new IllegalArgumentException("it needs five fields (minute, hour, day of month, month and day"
                        + " of week), or six that begin with the second");
        };
    }

    /** The first tick after this time. */
    public Instant nextAfter(Instant time) {
        return everyHour ? nextAtSteadyPace(time) : nextByWallClock(time);
    }

    /** The last tick that is not after {@code now}, given an earlier tick. It is found by bisection. */
    Instant latest(Instant earlierTick, Instant now) {
        Instant tick = earlierTick;
        Instant limit = now;
        while (!nextAfter(tick).isAfter(now)) {
            Instant middle = tick.plus(Duration.between(tick, limit).dividedBy(2));
            Instant next = nextAfter(middle);
            if (next.isAfter(now)) {
                limit = middle;
            } else {
                tick = next;
            }
        }
        return tick;
    }

    /** Matches whatever the clock shows, so an hour that repeats ticks twice and one that is skipped not at all. */
    private Instant nextAtSteadyPace(Instant time) {
        ZoneOffset offset = zone.getRules().getOffset(time);
        Instant tick = nextMatch(LocalDateTime.ofInstant(time, offset)).toInstant(offset);
        ZoneOffsetTransition change = zone.getRules().nextTransition(time);
        while (change != null && !tick.isBefore(change.getInstant())) {
            tick = nextMatch(change.getDateTimeAfter().minusSeconds(1)).toInstant(change.getOffsetAfter());
            change = zone.getRules().nextTransition(change.getInstant());
        }
        return tick;
    }

    /** Gives each matching wall-clock time one instant: the first at which the clock has reached it. */
    private Instant nextByWallClock(Instant time) {
        LocalDateTime local = LocalDateTime.ofInstant(time, zone);
        Instant tick;
        do {
            local = nextMatch(local);
            ZoneOffsetTransition change = zone.getRules().getTransition(local);
            tick = change != null && change.isGap()
                    ? change.getInstant()
                    : local.atZone(zone).toInstant();
        } while (!tick.isAfter(time));
        return tick;
    }

    private LocalDateTime nextMatch(LocalDateTime after) {
        return times.nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
                .orElseThrow(() -> new IllegalArgumentException("no date matches it"))
                .toLocalDateTime();
    }
}
