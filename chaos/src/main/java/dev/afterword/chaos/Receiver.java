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
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The consumer: it takes events by webhook and in batches, and has their effects through the inbox. */
final class Receiver implements AutoCloseable {
    static final String BATCHES = "/batches";

    private final DataSource source;
    private final int port = Tools.freePort();
    private final ExecutorService threads = Executors.newFixedThreadPool(12);
    private final Inbox inbox;
    private final Progress progress;
    private final Plants plants;
    private final Map<Arrival, Integer> refusals = new ConcurrentHashMap<>();
    private final AtomicLong duplicates = new AtomicLong();
    private @Nullable HttpServer server;

    Receiver(DataSource source, Progress progress, Plants plants) throws IOException {
        // Otherwise each reply waits for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.source = source;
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
        server.createContext("/", this::answerOne);
        server.createContext(BATCHES, this::answerBatch);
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

    private void answerOne(HttpExchange exchange) throws IOException {
        try (exchange) {
            var id = UUID.fromString(exchange.getRequestHeaders().getFirst("webhook-id"));
            List<Boolean> taken = consume(List.of(new Arrival(id, Event.SINGLY.name(), read(exchange, Event.class))));
            exchange.sendResponseHeaders(taken.get(0) ? 204 : 500, -1);
        }
    }

    private void answerBatch(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] reply = JsonCodec.standard().encode(consume(List.of(read(exchange, Arrival[].class))));
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }

    private static <T> T read(HttpExchange exchange, Class<T> type) throws IOException {
        return type.cast(JsonCodec.standard().decode(exchange.getRequestBody().readAllBytes(), type));
    }

    /** For each, whether its effect is committed. */
    private List<Boolean> consume(List<Arrival> arrivals) {
        var accepted = arrivals.stream().filter(this::accepts).collect(Collectors.toCollection(LinkedHashSet::new));
        List<Arrival> acted = accepted.stream()
                .flatMap(arrival -> plants.instead(arrival).stream())
                .toList();
        try {
            duplicates.addAndGet(acted.size() - act(acted));
            accepted.stream()
                    .filter(arrival -> !arrival.queue().startsWith("subscriber.")
                            || arrival.queue().equals(Subscribers.EVERYTHING))
                    .forEach(arrival -> progress.ended(arrival.event().serial()));
        } catch (SQLException | AfterwordException databaseIsAway) {
            accepted.clear();
        }
        return arrivals.stream().map(accepted::contains).toList();
    }

    private boolean accepts(Arrival arrival) {
        Event event = arrival.event();
        return event.failures() == 0 || refusals.merge(arrival, 1, Integer::sum) > event.failures();
    }

    private int act(List<Arrival> arrivals) throws SQLException {
        if (!arrivals.isEmpty() && arrivals.get(0).queue().equals(Event.TICKS.name())) {
            try (Connection connection = source.getConnection()) {
                for (Arrival tick : arrivals) {
                    Ledger.tick(connection, tick);
                }
            }
            return arrivals.size();
        }
        if (arrivals.size() == 1) {
            Arrival one = arrivals.get(0);
            return inbox.once(one.queue(), one.id().toString(), tx -> Ledger.effect(tx, one)) ? 1 : 0;
        }
        try (Connection connection = source.getConnection()) {
            return Ledger.effectsOnce(connection, arrivals);
        }
    }
}
