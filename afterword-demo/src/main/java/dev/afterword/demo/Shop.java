package dev.afterword.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.postgresql.ds.PGSimpleDataSource;
import tools.jackson.databind.json.JsonMapper;

/** Takes signed order webhooks. One transaction records the order and stages its ticket; it never calls the printer. */
final class Shop {
    static final String SIGNATURE = "X-Shop-Hmac-Sha256";
    static final OutboxQueue<Order> TICKETS = OutboxQueue.of("order.print", Order.class);

    private final Outbox outbox;
    private final String secret;

    record Order(long orderId, String item) {}

    private Shop(Outbox outbox, String secret) {
        this.outbox = outbox;
        this.secret = secret;
    }

    static URI open(Map<String, String> environment) throws IOException {
        var database = new PGSimpleDataSource();
        database.setUrl(environment.get("AFTERWORD_URL"));
        var shop = new Shop(Outbox.on(database), requireNonNull(environment.get("SHOP_SECRET")));
        return Http.address(Http.serve(shop::takeOrder));
    }

    static String sign(String secret, byte[] body) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            return Base64.getEncoder().encodeToString(mac.doFinal(body));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has HmacSHA256", e);
        }
    }

    private void takeOrder(HttpExchange exchange) throws IOException {
        byte[] body = Http.body(exchange);
        String offered = String.valueOf(exchange.getRequestHeaders().getFirst(SIGNATURE));
        if (!MessageDigest.isEqual(sign(secret, body).getBytes(UTF_8), offered.getBytes(UTF_8))) {
            Http.answer(exchange, 401, "The signature is wrong");
            return;
        }
        Order order = JsonMapper.shared().readValue(body, Order.class);
        try {
            UUID ticket = outbox.fromTransaction(tx -> {
                Ledger.update(tx, "insert into orders values (?, ?)", order.orderId(), order.item());
                return outbox.stage(tx, TICKETS, order);
            });
            Http.answer(exchange, 200, ticket.toString());
        } catch (SQLException e) {
            Http.answer(exchange, 500, "The order was not recorded");
        }
    }
}
