package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.client.BasicAuthentication;
import org.eclipse.jetty.client.DuplexConnectionPool;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.HttpProxy;
import org.eclipse.jetty.client.Origin;
import org.eclipse.jetty.client.transport.HttpClientTransportOverHTTP;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/** The HTTP clients of all open webhooks. They share one thread pool, which ends with the last of them. */
final class SharedClients {
    /** The relay bounds what is in flight; the client must not queue behind a smaller bound of its own. */
    private static final int UNBOUNDED = 1_000_000;

    private static final int HEADER_BYTES = 128 << 10;

    /** An older connection is not used again: a firewall may have forgotten it, or the receiver's address changed. */
    private static final long REUSE_MILLIS = 45_000;

    /** It also applies while a reply is awaited, where the relay's deadline should come first. */
    private static final long IDLE_MILLIS = 3_600_000;

    private static final URI PROXY = URI.create("http://proxy.invalid");

    private static final Map<Network, Shared> OPEN = new HashMap<>();
    private static final QueuedThreadPool THREADS = new QueuedThreadPool(UNBOUNDED, 2);
    private static final ScheduledExecutorScheduler TIMER =
            new ScheduledExecutorScheduler("afterword-webhook-timer", true);

    static {
        THREADS.setName("afterword-webhook");
        THREADS.setDaemon(true);
    }

    private record Shared(HttpClient client, Set<Object> users) {}

    private SharedClients() {}

    static synchronized HttpClient acquire(Network network, Object user) {
        LifeCycle.start(THREADS);
        LifeCycle.start(TIMER);
        Shared shared = OPEN.computeIfAbsent(network, key -> new Shared(start(key), new HashSet<>()));
        shared.users().add(user);
        return shared.client();
    }

    static synchronized void release(Network network, Object user) {
        Shared shared = OPEN.get(network);
        if (shared != null && shared.users().remove(user) && shared.users().isEmpty()) {
            OPEN.remove(network);
            LifeCycle.stop(shared.client());
        }
        if (OPEN.isEmpty()) {
            LifeCycle.stop(TIMER);
            LifeCycle.stop(THREADS);
        }
    }

    private static HttpClient start(Network network) {
        var tls = new SslContextFactory.Client();
        tls.setSslContext(network.tls());
        var transport = new HttpClientTransportOverHTTP(1);
        transport.setConnectionPoolFactory(destination -> {
            var pool = new DuplexConnectionPool(destination, UNBOUNDED);
            pool.setMaxDuration(REUSE_MILLIS);
            return pool;
        });
        var client = new HttpClient(transport);
        client.setSslContextFactory(tls);
        client.setExecutor(THREADS);
        client.setScheduler(TIMER);
        client.setConnectTimeout(network.connectMillis());
        client.setAddressResolutionTimeout(network.connectMillis());
        client.setIdleTimeout(IDLE_MILLIS);
        client.setDestinationIdleTimeout(REUSE_MILLIS);
        client.setMaxRequestsQueuedPerDestination(UNBOUNDED);
        client.setMaxRequestHeadersSize(HEADER_BYTES);
        client.setMaxResponseHeadersSize(HEADER_BYTES);
        client.setFollowRedirects(false);
        client.setHttpCookieStore(new HttpCookieStore.Empty());
        client.setUserAgentField(null);
        if (network.proxy() != null) {
            useProxy(client, network.proxy());
        } else if (network.policy() != null) {
            client.setSocketAddressResolver(network.policy().resolver(THREADS));
        }
        LifeCycle.start(client);
        // Starting installs handlers and decoders. A 401 is an answer like any other, and a reply is not worth
        // inflating.
        client.getProtocolHandlers().clear();
        client.getProtocolHandlers().put(new InterimReplies());
        client.getContentDecoderFactories().clear();
        return client;
    }

    private static void useProxy(HttpClient client, Network.ProxyServer server) {
        var proxy = new HttpProxy(new Origin.Address(server.host(), server.port()), server.secure()) {
            // It only labels the credentials and the tunnel's request, and cannot hold a host with an underscore.
            @Override
            public URI getURI() {
                return PROXY;
            }
        };
        client.getProxyConfiguration().addProxy(proxy);
        if (server.user() != null) {
            client.getAuthenticationStore()
                    .addAuthenticationResult(new BasicAuthentication.BasicResult(
                            proxy.getURI(), HttpHeader.PROXY_AUTHORIZATION, server.user(), server.password(), UTF_8));
        }
    }
}
