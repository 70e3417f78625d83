package dev.afterword.config;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.ServerUrl;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A setting that must not be shown: a key, a password, or a URL that may hold one. */
public final class Secret {
    private final String value;
    private final @Nullable String whyMissing;

    private Secret(String value, @Nullable String whyMissing) {
        this.value = requireNonNull(value, "The secret is null");
        this.whyMissing = whyMissing;
    }

    public static Secret of(String value) {
        return new Secret(value, null);
    }

    /** Stands for a secret that this process was not given. Only a command that needs its value then fails. */
    public static Secret missing(String why) {
        return new Secret("", why);
    }

    /** The value. For a {@link #missing} secret, it throws an {@link IllegalArgumentException} that says why. */
    public String reveal() {
        if (whyMissing != null) {
            throw new Missing(whyMissing);
        }
        return value;
    }

    /** As an HTTP URL. Unlike {@link URI}, it does not quote a bad one in its error. */
    public URI httpUrl() {
        ServerUrl.parse("The URL", reveal(), Map.of("http", 80, "https", 443));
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

    /** Lets {@link ConfigPath} tell a missing secret from a wrong value. */
    static final class Missing extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        Missing(String why) {
            super(why);
        }
    }
}
