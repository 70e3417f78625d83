package dev.afterword.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import io.javalin.http.SameSite;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Who may come in. A session is derived from the token, so it holds on every instance, and ends when that changes. */
final class Access {
    private static final String BEARER = "Bearer ";
    private static final int NAME_CHARACTERS = 60;

    private final String token;
    private final String cookie;
    private final String csrfToken;

    Access(String token) {
        this.token = token;
        // Browsers share cookies among the ports of a host.
        cookie = "afterword-" + Integer.toHexString(sign("cookie").hashCode() & 0xFFF);
        csrfToken = sign("csrf");
    }

    String csrfToken() {
        return csrfToken;
    }

    /** The operator's name, for the record. If there is none, the request has been answered. */
    Optional<String> admit(Context context) {
        String header = context.header("Authorization");
        if (header != null
                && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && same(token, header.substring(BEARER.length()).strip())) {
            return Optional.of("a script (dashboard)");
        }
        boolean reads = context.method().equals(HandlerType.GET);
        if (reads && same(token, context.queryParam("token"))) {
            begin(context, "", context.path());
            return Optional.empty();
        }
        String[] session =
                Objects.requireNonNullElse(context.cookie(cookie), "").split(":", 2);
        if (session.length < 2 || !same(sign("session " + session[1]), session[0])) {
            String here = context.path()
                    + (context.queryString() == null || context.queryParam("token") != null
                            ? ""
                            : "?" + context.queryString());
            refuse(context, reads ? here : "/", context.queryParam("token") != null);
            return Optional.empty();
        }
        if (!reads && !same(csrfToken, context.formParam("csrf"))) {
            context.status(403).result("This form did not come from the dashboard. Reload the page and try again.\n");
            return Optional.empty();
        }
        return Optional.of(
                (session[1].isEmpty() ? "an operator" : URLDecoder.decode(session[1], UTF_8)) + " (dashboard)");
    }

    void signIn(Context context) {
        String next = Objects.requireNonNullElse(context.formParam("next"), "/");
        if (same(
                token,
                Objects.requireNonNullElse(context.formParam("token"), "").strip())) {
            String name =
                    Objects.requireNonNullElse(context.formParam("name"), "").strip();
            begin(context, name.substring(0, Math.min(name.length(), NAME_CHARACTERS)), next);
        } else {
            refuse(context, next, true);
        }
    }

    void signOut(Context context) {
        context.removeCookie(cookie, "/").redirect("/", HttpStatus.SEE_OTHER);
    }

    private void begin(Context context, String name, String next) {
        String encoded = URLEncoder.encode(name, UTF_8);
        var session = new Cookie(cookie, sign("session " + encoded) + ":" + encoded);
        session.setHttpOnly(true);
        session.setSameSite(SameSite.LAX);
        session.setSecure("https".equalsIgnoreCase(context.header("X-Forwarded-Proto")));
        // Only a path of this site: browsers read //host and /\host as another.
        context.cookie(session).redirect(next.matches("/[a-z?][!-~]*") ? next : "/", HttpStatus.SEE_OTHER);
    }

    private static void refuse(Context context, String next, boolean wrong) {
        context.status(401).header("WWW-Authenticate", "Bearer").header("HX-Refresh", "true");
        Request.render(context, "signin", Map.of("next", next, "wrong", wrong));
    }

    private static boolean same(String expected, @Nullable String given) {
        return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
    }

    private String sign(String purpose) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(token.getBytes(UTF_8), mac.getAlgorithm()));
            return HexFormat.of().formatHex(mac.doFinal(purpose.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has HmacSHA256", e);
        }
    }
}
