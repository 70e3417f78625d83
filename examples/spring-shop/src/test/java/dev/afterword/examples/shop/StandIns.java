package dev.afterword.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.text.PDFTextStripper;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Plays PrintNode, a partner and Shopify's list of orders, on a loopback port. */
final class StandIns implements AutoCloseable {
    static final String SECRET = "shopify-secret";

    private static final String API_KEY = "printnode-key";
    private static final String TOKEN = "shopify-token";

    /** The text of each ticket that came out of the printer. */
    final List<String> printed = new CopyOnWriteArrayList<>();

    final List<String> toldPartner = new CopyOnWriteArrayList<>();
    final AtomicBoolean printerIsDown = new AtomicBoolean();
    final ConcurrentSkipListMap<Long, String> shopifyOrders = new ConcurrentSkipListMap<>();

    private final Set<String> keys = ConcurrentHashMap.newKeySet();
    private final HttpServer server;

    StandIns() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/printjobs", this::print);
        server.createContext("/orders.json", this::listOrders);
        server.createContext("/partner", exchange -> {
            toldPartner.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            reply(exchange, 200, "{}");
        });
        server.start();
    }

    /** What points the shop at these stand-ins. */
    Map<String, Object> settings() {
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        return Map.of(
                "shop.shopify.url",
                url,
                "shop.shopify.token",
                TOKEN,
                "shop.shopify.secrets",
                "newer-secret," + SECRET,
                "shop.printnode.url",
                url,
                "shop.printnode.key",
                API_KEY,
                "shop.printnode.printer",
                "7",
                "ENDPOINT_KEY",
                Base64.getEncoder().encodeToString(new byte[32]),
                "afterword.endpoints.allow",
                "127.0.0.1/32");
    }

    private void print(HttpExchange exchange) throws IOException {
        var job = JsonMapper.shared().readTree(exchange.getRequestBody());
        String key = exchange.getRequestHeaders().getFirst("X-Idempotency-Key");
        String credentials = "Basic " + Base64.getEncoder().encodeToString((API_KEY + ":").getBytes(UTF_8));
        if (!credentials.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            reply(exchange, 401, "{\"code\": \"Unauthorized\"}");
        } else if (printerIsDown.get()) {
            reply(exchange, 500, "{\"code\": \"InternalError\"}");
        } else if (key != null && !keys.add(key)) {
            reply(exchange, 409, "{\"code\": \"Conflict\"}");
        } else {
            try (var pdf =
                    Loader.loadPDF(Base64.getDecoder().decode(job.get("content").asString()))) {
                String text = new PDFTextStripper().getText(pdf).lines().collect(Collectors.joining("\n"));
                printed.add(text);
                LoggerFactory.getLogger(StandIns.class).info("Printed:\n{}", text);
            }
            reply(exchange, 201, String.valueOf(printed.size()));
        }
    }

    /** Pages of two, so that a few orders need several. */
    private void listOrders(HttpExchange exchange) throws IOException {
        long after = Long.parseLong(exchange.getRequestURI().getQuery().replaceFirst(".*since_id=(\\d+).*", "$1"));
        String page = shopifyOrders.tailMap(after, false).values().stream()
                .limit(2)
                .collect(Collectors.joining(",", "{\"orders\": [", "]}"));
        boolean allowed = TOKEN.equals(exchange.getRequestHeaders().getFirst("X-Shopify-Access-Token"));
        reply(exchange, allowed ? 200 : 401, allowed ? page : "{}");
    }

    private static void reply(HttpExchange exchange, int status, String json) throws IOException {
        byte[] body = json.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
