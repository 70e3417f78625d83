package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The key that a sender and a receiver share, written as {@code whsec_} and base64. */
public final class WebhookSecret {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final String PREFIX = "whsec_";
    private static final String ALGORITHM = "HmacSHA256";
    private static final String REMEDY = "; make one with: echo whsec_$(openssl rand -base64 32)";
    private static final int FEWEST_BYTES = 16;
    private static final int GENERATED_BYTES = 32;
    private static final int MOST_SECRETS = 10;

    private final SecretKeySpec key;

    /** Making one costs about as much as signing a small body. */
    private final AtomicReference<@Nullable Mac> spare = new AtomicReference<>();

    private WebhookSecret(byte[] key) {
        this.key = new SecretKeySpec(key, ALGORITHM);
    }

    /** A new random secret. */
    public static String generate() {
        var key = new byte[GENERATED_BYTES];
        RANDOM.nextBytes(key);
        return PREFIX + Base64.getEncoder().encodeToString(key);
    }

    static List<WebhookSecret> parseAll(String... secrets) {
        if (secrets.length < 1 || secrets.length > MOST_SECRETS) {
            throw new IllegalArgumentException("Give 1 to " + MOST_SECRETS + " secrets, not " + secrets.length);
        }
        return Stream.of(secrets).map(WebhookSecret::parse).toList();
    }

    private static WebhookSecret parse(String secret) {
        String text = requireNonNull(secret, "The webhook secret is null").strip();
        byte[] key;
        try {
            key = Base64.getDecoder().decode(text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The webhook secret is not whsec_ followed by base64" + REMEDY);
        }
        if (key.length < FEWEST_BYTES) {
            throw new IllegalArgumentException(
                    "The webhook secret has " + key.length + " bytes and needs at least " + FEWEST_BYTES + REMEDY);
        }
        return new WebhookSecret(key);
    }

    /** One entry of the signature header. */
    String sign(String id, String timestamp, byte[] body) {
        Mac mac = Objects.requireNonNullElseGet(spare.getAndSet(null), this::newMac);
        mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
        byte[] signature = mac.doFinal(body);
        spare.set(mac);
        return "v1," + Base64.getEncoder().encodeToString(signature);
    }

    private Mac newMac() {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new AfterwordException("This JVM cannot compute " + ALGORITHM, e);
        }
    }
}
