package dev.afterword.webhook;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.io.ssl.SslHandshakeListener;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/**
 * Checks for {@code doctor} that a receiver can be reached. It connects with the client that sends, so the proxy, the
 * ciphers and the certificates are those of a delivery. It never requests the webhook's path, since some receivers act
 * on any request there.
 */
final class Probe {
    /** In TLS 1.3 a server refuses the client's certificate only after the client has finished its handshake. */
    private static final int LATE_REFUSAL_MILLIS = 300;

    private static final Set<Integer> PROXY_FAILURES = Set.of(407, 502, 503, 504);

    private Probe() {}

    /** Throws unless the origin of this request, which is not yet sent, can be reached. */
    static void check(HttpClient client, Request request, Network network)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        // One timeout each for the name, the connection and the answer.
        long millis = 3L * network.connectMillis();
        boolean secure = request.getScheme().equals("https");
        if (network.proxy() != null && !secure) {
            // Plain HTTP has no tunnel. The proxy checks the password and calls the receiver only for a request.
            int status = request.method(HttpMethod.OPTIONS)
                    .timeout(millis, TimeUnit.MILLISECONDS)
                    .send()
                    .getStatus();
            if (PROXY_FAILURES.contains(status)) {
                throw new IOException("the proxy answered " + status);
            }
            return;
        }
        CompletableFuture<Connection> opening =
                client.resolveDestination(request).newConnection();
        try {
            Connection connection = opening.get(millis, TimeUnit.MILLISECONDS);
            if (secure) {
                shakeHands(((org.eclipse.jetty.io.Connection) connection).getEndPoint(), millis);
            }
        } finally {
            var unused = opening.thenAccept(Connection::close);
        }
    }

    private static void shakeHands(EndPoint endPoint, long millis)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        var handshake = new CompletableFuture<Boolean>();
        ((SslConnection.SslEndPoint) endPoint).getSslConnection().addHandshakeListener(new SslHandshakeListener() {
            @Override
            public void handshakeSucceeded(SslHandshakeListener.Event event) {
                handshake.complete(true);
            }

            @Override
            public void handshakeFailed(SslHandshakeListener.Event event, Throwable failure) {
                handshake.completeExceptionally(failure);
            }
        });
        // The client begins its handshake at the first write, even an empty one.
        endPoint.write(Callback.from(() -> {}, handshake::completeExceptionally), BufferUtil.EMPTY_BUFFER);
        handshake.get(millis, TimeUnit.MILLISECONDS);
        Thread.sleep(LATE_REFUSAL_MILLIS);
        if (!endPoint.isOpen() || endPoint.isOutputShutdown()) {
            throw new IOException(
                    "it hung up after the TLS handshake, as a server does that wants a client certificate");
        }
    }
}
