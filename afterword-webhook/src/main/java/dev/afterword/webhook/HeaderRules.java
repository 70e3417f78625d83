package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides which headers a message or a route may set, and encodes their values. */
final class HeaderRules {
    static final String ID = "webhook-id";
    static final String TIMESTAMP = "webhook-timestamp";
    static final String SIGNATURE = "webhook-signature";

    private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1,200}");
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Set<String> SIGNING_AND_FRAMING = Set.of(
            ID,
            TIMESTAMP,
            SIGNATURE,
            "connection",
            "content-length",
            "expect",
            "host",
            "keep-alive",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");
    /** Credentials are the route's to set, and a trace's baggage is internal context that no outside receiver should see. */
    private static final Set<String> NEVER_FROM_A_MESSAGE =
            Set.of("authorization", "cookie", "content-type", "baggage");

    private HeaderRules() {}

    static boolean messageMaySet(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return !SIGNING_AND_FRAMING.contains(lower) && !NEVER_FROM_A_MESSAGE.contains(lower);
    }

    static void check(String name, String value) {
        // The name is not quoted: a bad one is often a whole header line, with its secret.
        if (!TOKEN.matcher(requireNonNull(name, "A header's name is null")).matches()) {
            throw new IllegalArgumentException("A header name is not valid: use letters, digits and -, with no colon");
        }
        if (SIGNING_AND_FRAMING.contains(name.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("The header " + name + " signs or frames the request and cannot be set");
        }
        checkValue(name, value);
    }

    static void checkValue(String name, String value) {
        requireNonNull(value, () -> "The header " + name + " is null");
        if (value.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("The header " + name + " holds a line break or control character");
        }
    }

    static String basicToken(String user, String password) {
        return Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    /** As the HTTP binding of CloudEvents asks; form encoding differs from it. */
    static String percentEncoded(String value) {
        var encoded = new StringBuilder(value.length());
        for (byte b : value.getBytes(UTF_8)) {
            if (b > ' ' && b <= '~' && b != '"' && b != '%') {
                encoded.append((char) b);
            } else {
                encoded.append('%').append(HEX.toHexDigits(b));
            }
        }
        return encoded.toString();
    }
}
