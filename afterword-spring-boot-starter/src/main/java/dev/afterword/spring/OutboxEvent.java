package dev.afterword.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an event durable. When it is published through Spring, or registered by an aggregate, it is also published to
 * the outbox in the current transaction. Each {@link OutboxHandler} method that takes this class then gets it through a
 * queue of its own.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface OutboxEvent {
    /** The topic, such as {@code order.paid}. It is stored in place of the class's name, so the class may be renamed. */
    String value();

    /** A Spring expression on the event, such as {@code orderId}. Events with one key reach each listener in order. */
    String key() default "";

    /** A Spring expression on the event that gives its tenant. */
    String tenant() default "";
}
