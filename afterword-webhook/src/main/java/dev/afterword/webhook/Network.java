package dev.afterword.webhook;

import dev.afterword.AfterwordException;
import dev.afterword.support.Failures;
import dev.afterword.support.ServerUrl;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.security.NoSuchAlgorithmException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The TLS settings, proxy and connect timeout by which a receiver is reached. Routes with equal ones share a client.
 */
record Network(
        SSLContext tls,
        @Nullable ProxyServer proxy,
        int connectMillis,
        @Nullable AddressPolicy policy) {
    private static final int LONGEST_CONNECT_MILLIS = 5000;

    /** An HTTP proxy. */
    record ProxyServer(
            String host, int port, boolean secure, @Nullable String user, String password) {
        @Override
        public String toString() {
            return "the proxy " + host + ":" + port;
        }
    }

    static Network of(Settings settings) {
        // Shorter than the deadline, so that a silent host opens the breaker and does not spend attempts.
        int connectMillis = (int) Math.min(LONGEST_CONNECT_MILLIS, settings.timeout.toMillis() / 2 + 1);
        try {
            SSLContext tls = settings.tls == null ? SSLContext.getDefault() : settings.tls;
            return new Network(tls, proxyOf(settings), connectMillis, settings.policy);
        } catch (NoSuchAlgorithmException e) {
            throw new AfterwordException("The JVM's TLS settings cannot be loaded: " + Failures.describe(e), e);
        }
    }

    private static @Nullable ProxyServer proxyOf(Settings settings) {
        ServerUrl own = settings.proxy;
        if (own != null) {
            return new ProxyServer(own.host(), own.port(), own.scheme().equals("https"), own.user(), own.password());
        }
        // A proxy chooses the address itself, so one that the JVM happens to name must not get around a policy.
        ProxySelector selector = settings.policy == null ? ProxySelector.getDefault() : null;
        Proxy chosen = selector == null
                ? Proxy.NO_PROXY
                : selector.select(URI.create(settings.url.toString())).get(0);
        if (chosen.type() == Proxy.Type.SOCKS) {
            throw new AfterwordException("The JVM names a SOCKS proxy for " + settings.url + "; use an HTTP proxy");
        }
        return chosen.address() instanceof InetSocketAddress address
                ? new ProxyServer(address.getHostString(), address.getPort(), false, null, "")
                : null;
    }
}
