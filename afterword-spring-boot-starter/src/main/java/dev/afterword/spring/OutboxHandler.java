package dev.afterword.spring;

import dev.afterword.BatchHandler;
import dev.afterword.Handler;
import dev.afterword.Message;
import dev.afterword.Outcome;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the {@link Handler} of a queue. It takes the payload, or a {@link Message} of it; it returns to
 * succeed and throws to retry. A method that takes a {@code List} of messages is a {@link BatchHandler}, and returns
 * nothing or a {@code List} of {@link Outcome}s. Its options are those of {@code afterword.queues.<name>}.
 *
 * <p>If the payload is an {@link OutboxEvent}, or a sealed interface of them, the queue subscribes to their topics.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OutboxHandler {
    /** The queue's name, or a pattern such as {@code partner.*}. Property placeholders are resolved. */
    String value();

    /** Topics or patterns to subscribe the queue to, besides those of the events that the method takes. */
    String[] topics() default {};
}
