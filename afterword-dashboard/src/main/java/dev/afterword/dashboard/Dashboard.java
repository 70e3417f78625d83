package dev.afterword.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.dashboard.internal.EndpointPages;
import dev.afterword.dashboard.internal.Site;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.Failures;
import dev.afterword.support.Texts;
import dev.afterword.webhook.Endpoints;
import io.javalin.Javalin;
import io.javalin.util.JavalinException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A web server for operators: the pages, {@code /metrics} and {@code /health}. It needs no relay. The pages need the
 * token; metrics and health do not, and show no message data.
 */
public final class Dashboard implements AutoCloseable {
    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(10);

    private final String host;
    private final String token;
    private final String basePath;
    private final @Nullable Site site;
    private final Javalin server;
    private final BackgroundLoop sampler;

    private Dashboard(Builder builder) {
        Admin admin = builder.admin;
        host = builder.host;
        token = builder.token == null ? newToken() : builder.token;
        basePath = builder.basePath;
        site = builder.pages ? new Site(admin, token, basePath) : null;
        var probes = new Probes(admin, builder.health, builder.metrics);
        server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            for (String prefix : prefixes(basePath)) {
                probes.addTo(config.routes, prefix);
                if (site != null) {
                    site.addTo(config.routes, prefix);
                    if (builder.endpoints != null) {
                        site.addTo(config.routes, prefix, builder.endpoints);
                    }
                }
            }
        });
        try {
            server.start(host, builder.port);
        } catch (JavalinException e) {
            throw new AfterwordException(
                    "Cannot listen on " + host + " port " + builder.port + ": " + Failures.describe(e), e);
        }
        sampler = BackgroundLoop.every(
                "chart sampling", SAMPLE_EVERY, () -> admin.monitor().remember(admin.status()));
        if (site != null) {
            sampler.start();
        }
    }

    // Some proxies pass the base path on and others take it off, so both are served unless they would be confused.
    private static List<String> prefixes(String basePath) {
        return basePath.matches(
                        "|/(activity|assets|confirm|dead|endpoints?|failed-jobs?|health|history|messages|metrics|tasks)(/.*)?")
                ? List.of(basePath)
                : List.of(basePath, "");
    }

    public static Builder builder(Admin admin) {
        return new Builder(admin);
    }

    public int port() {
        return server.port();
    }

    /** The address of the overview. */
    public URI uri() {
        try {
            return new URI(
                    "http",
                    null,
                    Set.of("0.0.0.0", "::").contains(host) ? "localhost" : host,
                    port(),
                    basePath + "/",
                    null,
                    null);
        } catch (URISyntaxException e) {
            throw new AfterwordException("The host " + host + " cannot be part of a URL", e);
        }
    }

    /** The token that was set, or else the one made at the start. It is never logged. */
    public String token() {
        return token;
    }

    /**
     * An address that signs a browser in, under the name of the user who runs this process. It holds the token, so show
     * it to that user and keep it out of logs.
     */
    public URI signInUri() {
        return URI.create(uri() + "?name=" + URLEncoder.encode(System.getProperty("user.name"), UTF_8) + "&token="
                + URLEncoder.encode(token, UTF_8));
    }

    /** Stops the server. A replay that it began stops after its current transaction. */
    @Override
    public void close() {
        server.stop();
        if (site != null) {
            site.close();
        }
        sampler.close();
    }

    private static String newToken() {
        var bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return Base64.getUrlEncoder().encodeToString(bytes);
    }

    /** Settings of a dashboard. */
    public static final class Builder {
        private final Admin admin;
        private String host = "127.0.0.1";
        private int port = 8080;
        private String basePath = "";
        private boolean pages = true;
        private @Nullable EndpointPages endpoints;
        private @Nullable String token;
        private @Nullable Supplier<String> metrics;
        private @Nullable Supplier<Relay.Health> health;

        private Builder(Admin admin) {
            this.admin = requireNonNull(admin, "The admin is null");
        }

        /** The address to listen on; 127.0.0.1 by default. It speaks plain HTTP, so put TLS in front of any other. */
        public Builder host(String value) {
            if (value.isBlank()) {
                throw new IllegalArgumentException("The host is blank; write 0.0.0.0 to listen on every address");
            }
            host = value.strip();
            return this;
        }

        /** 8080 by default; 0 takes any free port. */
        public Builder port(int value) {
            if (value < 0 || value > 65_535) {
                throw new IllegalArgumentException("The port must be from 0 to 65535, but is " + value);
            }
            port = value;
            return this;
        }

        /** The path under which a reverse proxy serves the pages, such as {@code /afterword}; none by default. */
        public Builder basePath(String value) {
            String path = ("/" + value.strip()).replaceFirst("^//", "/").replaceFirst("/$", "");
            if (path.length() > 200 || !path.matches("(/[\\w~-][\\w.~-]*)*")) {
                throw new IllegalArgumentException("The base path must be such as /afterword, with up to 200 letters,"
                        + " digits and . _ ~ - /, but is " + Texts.quote(value));
            }
            basePath = path;
            return this;
        }

        /** What operators sign in with, and scripts send as a Bearer header. By default a random one is made. */
        public Builder token(String value) {
            token = value.strip();
            if (!token.matches("[ -~]{1,1000}")) {
                throw new IllegalArgumentException("The token must be 1 to 1000 printable ASCII characters");
            }
            return this;
        }

        /** With false, only {@code /metrics} and {@code /health} are served. */
        public Builder pages(boolean value) {
            pages = value;
            return this;
        }

        /** Adds the pages on which operators manage customers' endpoints, which are those of this outbox. */
        public Builder endpoints(Outbox outbox, Endpoints value) {
            endpoints = new EndpointPages(
                    requireNonNull(outbox, "The outbox is null"), requireNonNull(value, "The endpoints are null"));
            return this;
        }

        /** Gives the text of {@code /metrics}, in Prometheus's format. Without it, that path is not served. */
        public Builder metrics(Supplier<String> scrape) {
            metrics = requireNonNull(scrape, "The metrics supplier is null");
            return this;
        }

        /** The relay that {@code /health} speaks for. Without one, it reports whether the database answers. */
        public Builder health(Supplier<Relay.Health> relay) {
            health = requireNonNull(relay, "The health supplier is null");
            return this;
        }

        /**
         * Starts to listen, whether or not the database is up.
         *
         * @throws AfterwordException if the address cannot be listened on
         */
        public Dashboard start() {
            return new Dashboard(this);
        }
    }
}
