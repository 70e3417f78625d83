package dev.afterword.bullmq;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where Redis is, and how to reach it. */
record Server(
        String url,
        Duration timeout,
        @Nullable Path certificates,
        @Nullable String sentinelPassword) {
    // A stray @, / or # would turn part of a password into the host, which errors show.
    private static final Pattern SHAPE =
            Pattern.compile("(rediss?(?:-sentinel)?)(://(?:[^/?#@]*@)?[^@]+)", Pattern.CASE_INSENSITIVE);

    static Server at(String url) {
        Matcher parts =
                SHAPE.matcher(requireNonNull(url, "The Redis URL is null").strip());
        if (!parts.matches()) {
            throw invalidUrl();
        }
        var server = new Server(
                parts.group(1).toLowerCase(Locale.ROOT) + parts.group(2), Duration.ofSeconds(10), null, null);
        try {
            server.uri();
        } catch (RuntimeException e) {
            // Its text quotes the URL.
            throw invalidUrl();
        }
        return server;
    }

    Server withTimeout(Duration value) {
        return new Server(url, Checks.span("The timeout", value, Duration.ofMillis(1)), certificates, sentinelPassword);
    }

    Server trusting(Path file) {
        if (!url.startsWith("rediss")) {
            throw new IllegalArgumentException(
                    "Certificates are given, but the URL asks for no TLS: begin it with rediss");
        }
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IllegalArgumentException("The certificate file " + file + " cannot be read");
        }
        return new Server(url, timeout, file, sentinelPassword);
    }

    Server withSentinelPassword(String value) {
        return new Server(url, timeout, certificates, Checks.text("The sentinels' password", value));
    }

    RedisURI uri() {
        RedisURI uri = RedisURI.create(url);
        uri.setTimeout(timeout);
        for (RedisURI sentinel : uri.getSentinels()) {
            sentinel.setTimeout(timeout);
            if (sentinelPassword != null) {
                sentinel.setAuthentication(sentinelPassword);
            }
        }
        return uri;
    }

    SslOptions tls() {
        SslOptions.Builder tls = SslOptions.builder().handshakeTimeout(timeout);
        return (certificates == null ? tls : tls.trustManager(certificates.toFile())).build();
    }

    /** Leaves out the passwords. */
    @Override
    public String toString() {
        return url.replaceFirst("//.*@", "//").replaceFirst("\\?.*", "");
    }

    private static IllegalArgumentException invalidUrl() {
        return new IllegalArgumentException(
                "The Redis URL is not valid. Write redis://[user:password@]host[:port][/database],"
                        + " rediss:// for TLS, or redis-sentinel://host:port,host:port#master, and percent-encode the password.");
    }
}
