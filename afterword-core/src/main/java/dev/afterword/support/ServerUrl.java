package dev.afterword.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The URL of a destination, taken apart. Any part but the origin may be a secret, so only the origin is ever shown. */
public final class ServerUrl {
    // java.net.URI finds no host in a name with an underscore, as containers often have.
    private static final Pattern AUTHORITY = Pattern.compile(
            "(?:(?<user>[^:]*)(?::(?<password>.*))?@)?(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?");
    private static final int LAST_PORT = 65_535;

    private final String scheme;
    private final String host;
    private final int port;
    private final @Nullable String user;
    private final String password;
    private final String path;
    private final @Nullable String query;

    private ServerUrl(String scheme, URI uri, Matcher authority, int port) {
        this.scheme = scheme;
        this.port = port;
        host = authority.group("host");
        user = authority.group("user") == null ? null : decode(authority.group("user"));
        password = decode(Objects.requireNonNullElse(authority.group("password"), ""));
        path = uri.getRawPath();
        query = uri.getRawQuery();
    }

    /**
     * Parses a URL.
     *
     * @param what how errors name it, such as "The webhook URL"
     * @param defaultPorts the schemes that it may have, and the port of each
     * @throws IllegalArgumentException with the cause, and never the URL
     */
    public static ServerUrl parse(String what, String url, Map<String, Integer> defaultPorts) {
        URI uri = uriOf(what, requireNonNull(url, () -> what + " is null").strip());
        String scheme = Objects.toString(uri.getScheme(), "").toLowerCase(Locale.ROOT);
        Integer defaultPort = defaultPorts.get(scheme);
        if (defaultPort == null) {
            throw new IllegalArgumentException(
                    what + " must start with " + String.join(":// or ", new TreeSet<>(defaultPorts.keySet())) + "://");
        }
        Matcher authority = AUTHORITY.matcher(Objects.toString(uri.getRawAuthority(), ""));
        if (!authority.matches()) {
            throw new IllegalArgumentException(
                    what + " has no valid host and port; write the host in ASCII, and percent-encode any password");
        }
        // In me:12/ab@shop the password may be 12/ab, and to guess would show it, or send it to another host.
        boolean mayHoldPassword = authority.group("user") != null || authority.group("port") != null;
        if (mayHoldPassword && (uri.getRawPath() + uri.getRawQuery() + uri.getRawFragment()).contains("@")) {
            throw new IllegalArgumentException(what
                    + " has an @ after its host: write that as %40, or percent-encode the / ? or # in the password");
        }
        int port = authority.group("port") == null ? defaultPort : Integer.parseInt(authority.group("port"));
        if (port < 1 || port > LAST_PORT) {
            throw new IllegalArgumentException(what + " has a port outside 1 to " + LAST_PORT);
        }
        return new ServerUrl(scheme, uri, authority, port);
    }

    private static URI uriOf(String what, String url) {
        if (!Texts.storable(url)) {
            throw new IllegalArgumentException(what + " holds a NUL or half of a surrogate pair");
        }
        try {
            return new URI(new URI(url).toASCIIString());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(what + " is not valid: " + e.getReason() + " at index " + e.getIndex()
                    + "; percent-encode any space or special character in its password, path or query");
        }
    }

    /** Undoes percent-encoding. A plus stays a plus. */
    public static String decode(String part) {
        return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }

    public String scheme() {
        return scheme;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public @Nullable String user() {
        return user;
    }

    /** Empty if there is none. */
    public String password() {
        return password;
    }

    /** Still percent-encoded, and empty if there is none. */
    public String path() {
        return path;
    }

    /** Still percent-encoded. */
    public @Nullable String query() {
        return query;
    }

    @Override
    public String toString() {
        return scheme + "://" + host + ":" + port;
    }
}
