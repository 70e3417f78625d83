package dev.afterword.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Makes and checks session cookies. A cookie is signed with the token, so every instance with that token accepts it,
 * and none does once the token has changed.
 */
record Sessions(String token, Clock clock) {
    static final Duration LIFETIME = Duration.ofHours(12);

    /** One sign-in. */
    record Session(UUID id, Instant expiresAt, String operator, String csrfToken) {}

    /** Browsers share cookies among the ports of a host, so dashboards with different tokens use different names. */
    String cookieName() {
        return "afterword-" + Integer.toHexString(sign("cookie").hashCode() & 0xFFF);
    }

    String newCookie(String operator) {
        String content = UUID.randomUUID() + ":"
                + clock.instant().plus(LIFETIME).getEpochSecond() + ":" + URLEncoder.encode(operator, UTF_8);
        return sign("session " + content) + ":" + content;
    }

    /** Empty if the cookie is missing, altered or expired. */
    Optional<Session> read(@Nullable String cookie) {
        String[] parts = String.valueOf(cookie).split(":", 4);
        if (parts.length < 4 || !same(sign("session " + parts[1] + ":" + parts[2] + ":" + parts[3]), parts[0])) {
            return Optional.empty();
        }
        var session = new Session(
                UUID.fromString(parts[1]),
                Instant.ofEpochSecond(Long.parseLong(parts[2])),
                URLDecoder.decode(parts[3], UTF_8),
                sign("csrf " + parts[1]));
        return clock.instant().isBefore(session.expiresAt) ? Optional.of(session) : Optional.empty();
    }

    /** Compares in constant time, so that the time taken tells nothing of the secret. */
    static boolean same(String expected, @Nullable String given) {
        return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "Sessions";
    }

    private String sign(String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(token.getBytes(UTF_8), mac.getAlgorithm()));
            return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has HmacSHA256", e);
        }
    }
}
