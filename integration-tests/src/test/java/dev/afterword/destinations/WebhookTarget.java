package dev.afterword.destinations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.afterword.test.DestinationContract.Arrival;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.webhook.Webhook;
import dev.afterword.webhook.WebhookSecret;
import dev.afterword.webhook.WebhookVerifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;

/** A receiver that verifies each signature. */
final class WebhookTarget implements Target {
    private final String secret = WebhookSecret.generate();
    private final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    private TcpProxy front = new TcpProxy(port());

    volatile HttpHandler answer = exchange -> exchange.sendResponseHeaders(204, -1);

    WebhookTarget() throws IOException {
        server.createContext("/", this::receive);
        server.start();
    }

    private void receive(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        String id = WebhookVerifier.of(secret).verify(exchange.getRequestHeaders()::getFirst, body);
        HttpHandler now = answer;
        arrivals.add(new Arrival(UUID.fromString(id), new String(body, UTF_8)));
        now.handle(exchange);
    }

    int port() {
        return server.getAddress().getPort();
    }

    Webhook at(String url) {
        return Webhook.to(url).signedWith(secret);
    }

    @Override
    public Webhook destination() {
        return at("http://127.0.0.1:" + front.port());
    }

    @Override
    public List<Arrival> arrivals() {
        return List.copyOf(arrivals);
    }

    @Override
    public void cut() throws Exception {
        front.close();
    }

    @Override
    public void restore() throws IOException {
        front = new TcpProxy(port(), front.port(), ServerSocketFactory.getDefault());
    }

    @Override
    public void close() throws Exception {
        front.close();
        server.stop(0);
    }
}
