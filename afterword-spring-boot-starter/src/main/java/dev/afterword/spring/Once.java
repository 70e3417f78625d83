package dev.afterword.spring;

import dev.afterword.Job;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs an {@link OutboxHandler} or {@link OutboxSchedule} method, or the {@link Job} of a {@code @Bean} method, in one Spring transaction with the
 * inbox. What it writes and stages then happens once for each message, however often that is delivered.
 *
 * <p>The transaction is that of the manager which the method's {@code @Transactional} names, if it has one.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Once {}
