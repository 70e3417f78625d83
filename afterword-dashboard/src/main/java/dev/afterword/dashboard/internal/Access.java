package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import dev.afterword.dashboard.internal.Sessions.Session;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.HandlerType;
import io.javalin.http.SameSite;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides who may use the pages: a script that sends the token, or a browser that has signed in with it. */
final class Access {
    private static final String BEARER = "Bearer ";
    private static final int NAME_CHARACTERS = 60;

    private final Admin admin;
    private final Sessions sessions;

    Access(Admin admin, String token) {
        this.admin = admin;
        sessions = new Sessions(token, Clock.systemUTC());
    }

    /** Returns the request with its operator. If there is none, the request has been answered. */
    Optional<Request> admit(Request request) {
        Context context = request.context();
        String header = context.header("Authorization");
        if (header != null
                && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && isToken(header.substring(BEARER.length()))) {
            return Optional.of(request.by("a script (dashboard)", ""));
        }
        boolean reads = context.method().equals(HandlerType.GET);
        String linkToken = context.queryParam("token");
        if (reads && isToken(linkToken)) {
            begin(request, request.path());
            return Optional.empty();
        }
        Session session = session(request)
                .filter(found -> !admin.monitor().sessionEnded(found.id()))
                .orElse(null);
        if (session == null) {
            refuse(request, !reads ? "/" : linkToken == null ? request.here() : request.path(), linkToken != null);
            return Optional.empty();
        }
        return reads || isOwnForm(request, session)
                ? Optional.of(request.by(session.operator() + " (dashboard)", session.csrfToken()))
                : Optional.empty();
    }

    void signIn(Request request) {
        String next = Objects.requireNonNullElse(request.field("next"), "/");
        if (isToken(request.field("token"))) {
            begin(request, next);
        } else {
            refuse(request, next, true);
        }
    }

    /** Ends the session on the server too, since a copy of the cookie would outlive its removal from the browser. */
    void signOut(Request request) {
        Session session = session(request).orElse(null);
        if (session == null || isOwnForm(request, session)) {
            request.context().removeCookie(sessions.cookieName(), cookiePath(request));
            if (session != null) {
                admin.monitor().endSession(session.id(), session.expiresAt());
            }
            request.redirect("/");
        }
    }

    private Optional<Session> session(Request request) {
        return sessions.read(request.context().cookie(sessions.cookieName()));
    }

    private boolean isToken(@Nullable String given) {
        return given != null && Sessions.same(sessions.token(), given.strip());
    }

    private static boolean isOwnForm(Request request, Session session) {
        boolean own = Sessions.same(session.csrfToken(), request.field("csrf"));
        if (!own) {
            request.context()
                    .status(403)
                    .result("This form did not come from the dashboard. Reload the page and try again.\n");
        }
        return own;
    }

    private void begin(Request request, String next) {
        Context context = request.context();
        String name = Objects.requireNonNullElse(request.field("name"), "").strip();
        String operator = name.isEmpty()
                ? "someone at " + context.ip()
                : name.substring(0, Math.min(name.length(), NAME_CHARACTERS));
        var cookie = new Cookie(sessions.cookieName(), sessions.newCookie(operator));
        cookie.setPath(cookiePath(request));
        cookie.setMaxAge((int) Sessions.LIFETIME.toSeconds());
        cookie.setHttpOnly(true);
        cookie.setSameSite(SameSite.LAX);
        cookie.setSecure("https".equalsIgnoreCase(context.header("X-Forwarded-Proto")));
        context.cookie(cookie);
        request.redirect(Request.ownPath(next, "/"));
    }

    private static String cookiePath(Request request) {
        return request.basePath().isEmpty() ? "/" : request.basePath();
    }

    private static void refuse(Request request, String next, boolean wrong) {
        request.context().status(401).header("WWW-Authenticate", "Bearer");
        request.render("signin", Map.of("next", next, "wrong", wrong));
    }
}
