package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.internal.schedule.Cron;
import dev.afterword.support.Limits;
import java.time.Instant;
import java.time.ZoneId;

/**
 * Stages a message at the times of a cron expression. Give it to {@link Relay.Builder#schedule}. Each tick makes exactly
 * one message, however many relays have the schedule, and all ticks that were missed while none ran make one.
 *
 * <p>When the clocks go forward, a time that is skipped ticks at the moment of the change. When they go back, a time
 * that occurs twice ticks the first time. An expression whose hour is {@code *} keeps its pace through both changes.
 *
 * @param name identifies the schedule in the database, so a new name is a new schedule
 * @param cron minute, hour, day of month, month and day of week, as in a crontab; six fields begin with the second.
 *     Also {@code @hourly}, {@code @daily}, {@code @weekly}, {@code @monthly} and {@code @yearly}.
 * @param message what each tick stages, for a queue or a topic
 */
public record Schedule(String name, String cron, ZoneId zone, Draft message) {
    /** The header that tells a handler which tick a message is for, as an instant such as 2027-03-01T01:00:00Z. */
    public static final String TICK_HEADER = "scheduled-for";

    public Schedule {
        Limits.checkKey("schedule's name", requireNonNull(name, "The schedule's name is null"));
        requireNonNull(zone, "The zone is null");
        requireNonNull(message, "The message is null");
        Cron.parse(requireNonNull(cron, "The cron expression is null"), zone);
        if (message.dedupeKey() != null) {
            throw new IllegalArgumentException("The message of schedule " + name
                    + " has a dedupe key, which would swallow every tick after the first");
        }
    }

    public static Schedule of(String name, String cron, ZoneId zone, Draft message) {
        return new Schedule(name, cron, zone, message);
    }

    /** The first tick after this time. */
    public Instant nextAfter(Instant time) {
        return Cron.parse(cron, zone).nextAfter(time);
    }

    /** The message for one tick, which carries the {@link #TICK_HEADER}. */
    public Draft messageFor(Instant tick) {
        return message.withHeader(TICK_HEADER, tick.toString());
    }
}
