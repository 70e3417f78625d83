package dev.afterword.config.internal;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.ServerUrl;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A setting that must not be shown: a key, a password, or a URL that may hold one. */
public final class Secret {
    private final String value;

    private Secret(String value) {
        this.value = requireNonNull(value, "The secret is null");
    }

    public static Secret of(String value) {
        return new Secret(value);
    }

    public String reveal() {
        return value;
    }

    /** As an HTTP URL. What {@link URI} says of a bad one quotes it. */
    URI httpUrl() {
        ServerUrl.parse("The URL", value, Map.of("http", 80, "https", 443));
        try {
            return new URI(value);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("The URL is not valid: " + e.getReason());
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && value.equals(secret.value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return "***";
    }
}
