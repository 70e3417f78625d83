package dev.afterword.config.relay;

import dev.afterword.config.Secret;
import org.jspecify.annotations.Nullable;

/**
 * The dashboard, the metrics and the health checks.
 *
 * @param port 8080 by default; 0 takes any free port
 * @param host the address to listen on; loopback by default
 * @param token what opens the dashboard; by default one is made at the start and printed
 * @param dashboard false serves only the metrics and the health checks
 * @param basePath the path under which a reverse proxy serves the pages, such as /afterword; none by default
 */
public record HttpConfig(
        @Nullable Integer port,
        @Nullable String host,
        @Nullable Secret token,
        @Nullable Boolean dashboard,
        @Nullable String basePath) {}
