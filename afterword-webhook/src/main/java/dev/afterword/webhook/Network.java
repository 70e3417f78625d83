package dev.afterword.webhook;

import dev.afterword.AfterwordException;
import dev.afterword.support.Failures;
import dev.afterword.support.ServerUrl;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.security.NoSuchAlgorithmException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** How a receiver is reached. Routes that agree on this share one client. */
record Network(SSLContext tls, @Nullable Via proxy, int connectMillis) {
    private static final int LONGEST_CONNECT_MILLIS = 5000;

    /** An HTTP proxy. */
    record Via(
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
            return new Network(tls, proxyOf(settings), connectMillis);
        } catch (NoSuchAlgorithmException e) {
            throw new AfterwordException("The JVM's TLS settings cannot be loaded: " + Failures.describe(e), e);
        }
    }

    private static @Nullable Via proxyOf(Settings settings) {
        ServerUrl own = settings.proxy;
        if (own != null) {
            return new Via(own.host(), own.port(), own.scheme().equals("https"), own.user(), own.password());
        }
        ProxySelector selector = ProxySelector.getDefault();
        Proxy chosen = selector == null
                ? Proxy.NO_PROXY
                : selector.select(URI.create(settings.url.toString())).get(0);
        if (chosen.type() == Proxy.Type.SOCKS) {
            throw new AfterwordException("The JVM names a SOCKS proxy for " + settings.url + "; use an HTTP proxy");
        }
        return chosen.address() instanceof InetSocketAddress address
                ? new Via(address.getHostString(), address.getPort(), false, null, "")
                : null;
    }

    /** Connects to the receiver, or to its proxy, and shakes hands if it speaks TLS. */
    void probe(ServerUrl url) throws IOException {
        Via first = proxy == null ? new Via(url.host(), url.port(), url.scheme().equals("https"), null, "") : proxy;
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(new InetSocketAddress(first.host(), first.port()), connectMillis);
            socket.setSoTimeout(connectMillis);
            if (first.secure()) {
                shakeHands(socket, first);
            }
        }
    }

    private void shakeHands(Socket socket, Via peer) throws IOException {
        try (var secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, peer.host(), peer.port(), true)) {
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.startHandshake();
        }
    }
}
