package dev.afterword.spring;

import dev.afterword.Relay;

/** A bean that changes the relay after the properties are applied, as with an executor or an archiver. */
@FunctionalInterface
public interface RelayCustomizer {
    void customize(Relay.Builder relay);
}
