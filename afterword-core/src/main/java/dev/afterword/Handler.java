package dev.afterword;

/**
 * Delivers a message inside this process. Return to succeed, and throw to retry; {@link RetryAfterException} and
 * {@link RejectedException} say when, or never. It is called from many threads, and interrupted at its deadline.
 */
@FunctionalInterface
public interface Handler<T> {
    void handle(Message<T> message) throws Exception;
}
