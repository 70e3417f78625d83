package dev.afterword.spring;

import dev.afterword.Outbox;

/** A bean that changes the outbox after the properties are applied. */
@FunctionalInterface
public interface OutboxCustomizer {
    void customize(Outbox.Builder outbox);
}
