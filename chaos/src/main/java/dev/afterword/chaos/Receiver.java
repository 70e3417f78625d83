package dev.afterword.chaos;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.afterword.AfterwordException;
import dev.afterword.Inbox;
import dev.afterword.JsonCodec;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The consumer: a webhook endpoint that has each event's effect through the inbox. */
final class Receiver implements AutoCloseable {
    private final int port = Tools.freePort();
    private final ExecutorService threads = Executors.newFixedThreadPool(12);
    private final Inbox inbox;
    private final Progress progress;
    private final Plants plants;
    private final Map<Long, Integer> refusals = new ConcurrentHashMap<>();
    private final AtomicLong duplicates = new AtomicLong();
    private @Nullable HttpServer server;

    Receiver(DataSource source, Progress progress, Plants plants) throws IOException {
        // Otherwise each reply waits for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.progress = progress;
        this.plants = plants;
        inbox = Inbox.on(source);
        inbox.migrate();
        start();
    }

    int port() {
        return port;
    }

    long duplicates() {
        return duplicates.get();
    }

    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 128);
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    void stop() {
        requireNonNull(server).stop(0);
    }

    @Override
    public void close() {
        stop();
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            var event = (Event)
                    JsonCodec.standard().decode(exchange.getRequestBody().readAllBytes(), Event.class);
            var id = UUID.fromString(exchange.getRequestHeaders().getFirst("webhook-id"));
            exchange.sendResponseHeaders(consume(new Plants.Arrival(id, event)) ? 204 : 500, -1);
        }
    }

    private boolean consume(Plants.Arrival arrival) {
        Event event = arrival.event();
        if (event.failures() > 0 && refusals.merge(event.serial(), 1, Integer::sum) <= event.failures()) {
            return false;
        }
        try {
            for (Plants.Arrival next : plants.instead(arrival)) {
                if (!inbox.once("chaos", next.id().toString(), tx -> Ledger.effect(tx, next.id()))) {
                    duplicates.incrementAndGet();
                }
            }
            progress.ended(event.serial());
            return true;
        } catch (SQLException | AfterwordException databaseIsAway) {
            return false;
        }
    }
}
