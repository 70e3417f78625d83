package dev.afterword.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Verifies, commits and answers. Shopify waits five seconds, so the printing comes afterwards. */
@RestController
class ShopifyWebhooks {
    private static final int LARGEST_BODY = 8 << 20;
    private static final String HMAC = "HmacSHA256";

    private final Orders orders;
    private final JsonMapper json;
    private final List<Secret> secrets;

    ShopifyWebhooks(Orders orders, JsonMapper json, ShopSettings settings) {
        this.orders = orders;
        this.json = json;
        secrets = List.copyOf(settings.shopify().secrets());
    }

    @PostMapping("/webhooks/orders")
    ResponseEntity<String> receive(
            @RequestHeader(name = "X-Shopify-Hmac-SHA256", defaultValue = "") String signature, InputStream request)
            throws IOException, GeneralSecurityException {
        byte[] body = request.readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) {
            return ResponseEntity.status(HttpStatus.CONTENT_TOO_LARGE).body("The body is over 8 MiB");
        }
        // Over the bytes as they came: parsed and written again, they would differ.
        if (!isSigned(body, signature)) {
            return ResponseEntity.status(HttpStatus.UNAUTHORIZED).body("The signature does not match");
        }
        Optional<Order> order = parse(body);
        if (order.isEmpty()) {
            return ResponseEntity.badRequest()
                    .body("The body is not an order with id, name, updated_at and line_items");
        }
        orders.receive(order.get());
        return ResponseEntity.ok().build();
    }

    private Optional<Order> parse(byte[] body) {
        try {
            return Optional.ofNullable(json.readValue(body, Order.class));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private boolean isSigned(byte[] body, String signature) throws GeneralSecurityException {
        for (Secret secret : secrets) {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(secret.value().getBytes(UTF_8), HMAC));
            if (MessageDigest.isEqual(Base64.getEncoder().encode(mac.doFinal(body)), signature.getBytes(UTF_8))) {
                return true;
            }
        }
        return false;
    }
}
