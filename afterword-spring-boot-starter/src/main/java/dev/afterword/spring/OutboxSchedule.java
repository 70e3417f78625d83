package dev.afterword.spring;

import dev.afterword.Schedule;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method on a {@link Schedule}. Unlike with Spring's {@code @Scheduled}, each tick is one message for all
 * instances together, and is retried if the method throws. The method takes nothing, or the tick's {@code Instant}.
 * Property placeholders are resolved in every attribute.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OutboxSchedule {
    /** The name of the schedule and of its queue, whose options are those of {@code afterword.queues.<name>}. */
    String name();

    /** Five fields as in a crontab, or six that begin with the second. */
    String cron();

    /** The time zone of the expression. It is not the JVM's by default, as that could differ between instances. */
    String zone() default "UTC";
}
