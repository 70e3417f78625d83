package dev.afterword.bullmq;

import dev.afterword.support.Failures;
import dev.afterword.support.Limits;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where Redis is, and how to reach it. */
record Server(
        Address address,
        Duration timeout,
        @Nullable Path certificates,
        @Nullable String sentinelPassword) {
    static Server at(String url) {
        return new Server(Address.parse(url), Duration.ofSeconds(10), null, null);
    }

    Server withTimeout(Duration value) {
        return new Server(
                address,
                Limits.checkAtLeast("The timeout", value, Duration.ofMillis(1)),
                certificates,
                sentinelPassword);
    }

    Server trusting(Path file) {
        if (!address.tls()) {
            throw new IllegalArgumentException(
                    "Certificates are given, but the URL asks for no TLS: begin it with rediss");
        }
        try (InputStream pem = Files.newInputStream(file)) {
            if (CertificateFactory.getInstance("X.509")
                    .generateCertificates(pem)
                    .isEmpty()) {
                throw new CertificateException("The file is empty");
            }
        } catch (IOException | CertificateException e) {
            throw new IllegalArgumentException(
                    "No certificate can be read from " + file + ": " + Failures.describe(e), e);
        }
        return new Server(address, timeout, file, sentinelPassword);
    }

    Server withSentinelPassword(String value) {
        if (address.master() == null) {
            throw new IllegalArgumentException(
                    "The sentinels have a password, but the URL is not a redis-sentinel one");
        }
        return new Server(address, timeout, certificates, Limits.checkName("The sentinels' password", value));
    }

    List<RedisURI> uris() {
        return address.uris(timeout, sentinelPassword);
    }

    SslOptions tls() {
        SslOptions.Builder tls = SslOptions.builder().handshakeTimeout(timeout);
        return (certificates == null ? tls : tls.trustManager(certificates.toFile())).build();
    }

    /** Leaves out the passwords. */
    @Override
    public String toString() {
        return address.toString();
    }
}
