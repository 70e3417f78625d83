package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server that keeps what it gets. */
final class Receiver implements AutoCloseable {
    final List<Request> requests = new CopyOnWriteArrayList<>();
    volatile int status = 200;
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);

    record Request(String path, Headers headers, String body) {}

    Receiver() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(new Request(
                        exchange.getRequestURI().getPath(),
                        exchange.getRequestHeaders(),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
                gate.join();
                exchange.sendResponseHeaders(status, 5);
                exchange.getResponseBody().write("Reply".getBytes(UTF_8));
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    Request awaitRequest(String body) {
        return await().until(
                        () -> requests.stream()
                                .filter(request -> request.body().contains(body))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    @Override
    public void close() {
        gate.complete(null);
        server.stop(0);
        threads.shutdownNow();
    }
}
